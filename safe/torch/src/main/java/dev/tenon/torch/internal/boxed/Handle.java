package dev.tenon.torch.internal.boxed;

import dev.tenon.DType;
import dev.tenon.raw.torch.Stacks;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/** One reference to a value that stays native. Its owner closes it, after every other thread is done with it. */
public final class Handle implements AutoCloseable {
    private static final int NONE_TAG = 0;
    private static final int TENSOR_TAG = 1;
    private static final int TUPLE_TAG = 11;
    private static final int LIST_TAG = 14;
    private static final int DICT_TAG = 15;
    private static final int OBJECT_TAG = 20;

    private long address;

    private Handle(long address) {
        this.address = address;
    }

    /** Takes over a native value. */
    public static Handle adopt(long address) {
        return new Handle(address);
    }

    /** A native copy of a value, or a second reference if it is a handle. */
    public static Handle of(@Nullable Object value) {
        TorchRuntime.start();
        return Routine.IDENTITY
                .call(new StackWriter(1).add(value), Stacks.KEEP, 1)
                .handles()
                .get(0);
    }

    /** An uninitialised uint8 tensor, which may be larger than a Java array. */
    public static Handle allocate(long bytes) {
        return of(new Boxed.Empty(DType.UINT8, bytes));
    }

    /** Part of the memory of a tensor from {@link #allocate}, valid for as long as that is. */
    public ByteBuffer bytes(long offset, int length) {
        Objects.checkFromToIndex(offset, offset + length, size());
        Object buffer = Stacks.bufferAt(dataAddress() + offset, length);
        return ((ByteBuffer) Objects.requireNonNull(buffer)).order(ByteOrder.nativeOrder());
    }

    /** A copy on the Java side. */
    public @Nullable Object read() {
        return Routine.IDENTITY
                .call(new StackWriter(1).add(this), 0, 1)
                .values()
                .get(0);
    }

    public boolean isNone() {
        return Stacks.tagOf(address()) == NONE_TAG;
    }

    public boolean isTensor() {
        return Stacks.tagOf(address()) == TENSOR_TAG;
    }

    public boolean isTuple() {
        return Stacks.tagOf(address()) == TUPLE_TAG;
    }

    public boolean isList() {
        return Stacks.tagOf(address()) == LIST_TAG;
    }

    public boolean isDict() {
        return Stacks.tagOf(address()) == DICT_TAG;
    }

    public boolean isObject() {
        return Stacks.tagOf(address()) == OBJECT_TAG;
    }

    /** Equal for two handles to one tensor, list or object, while either is open. */
    public long identity() {
        return Stacks.payloadOf(address());
    }

    /** Of a tensor. */
    public List<Long> shape() {
        return askForList("aten::size");
    }

    /** Of a strided tensor. */
    public List<Long> strides() {
        return askForList("aten::stride");
    }

    /** The bytes that a tensor's elements take. */
    public long byteSize() {
        return size() * (Long) ask("aten::element_size");
    }

    /** The number of a tensor's elements. */
    public long size() {
        return (Long) ask("aten::numel");
    }

    /** Of a tensor; null for a dtype that Tenon lacks. */
    public @Nullable DType dtype() {
        return ScalarTypes.dtype((Long) ask("prim::dtype"));
    }

    /** Whether a tensor is an ordinary one: not sparse, nested, prepacked or without data. */
    public boolean isStrided() {
        return (Long) ask("prim::layout") == 0 && (Boolean) ask("prim::is_cpu") && !(Boolean) ask("prim::is_nested");
    }

    /** Where a strided tensor's storage starts, which all its views share. */
    public long storageAddress() {
        return dataAddress() - (Long) ask("aten::storage_offset") * (Long) ask("aten::element_size");
    }

    public long address() {
        if (address == 0) {
            throw new IllegalStateException("This native value is closed");
        }
        return address;
    }

    /** Where a strided tensor's first element is. */
    public long dataAddress() {
        return Stacks.dataAddress(address());
    }

    private List<Long> askForList(String operator) {
        return ((Boxed.ListOf) ask(operator))
                .items().stream().map(Long.class::cast).toList();
    }

    private Object ask(String operator) {
        return Objects.requireNonNull(Operator.named(operator).get(this));
    }

    @Override
    public void close() {
        if (address != 0) {
            Stacks.freeValue(address);
            address = 0;
        }
    }
}
