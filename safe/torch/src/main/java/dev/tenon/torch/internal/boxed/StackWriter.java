package dev.tenon.torch.internal.boxed;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.raw.torch.Stacks;
import dev.tenon.spi.Tensors;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** Lays out a call's arguments as {@link Stacks} describes. It refers to tensors' arrays and copies none. */
public final class StackWriter {
    /** A tensor of rank 2 takes five. */
    private static final int WORDS_PER_VALUE = 5;

    private long[] words;
    private int length = 1;
    private Object[] arrays;
    private int arrayCount;
    private long shapesHash;

    public StackWriter(int expectedValues) {
        words = new long[1 + WORDS_PER_VALUE * expectedValues];
        arrays = new Object[expectedValues];
    }

    public StackWriter add(@Nullable Object value) {
        words[0]++;
        write(value);
        return this;
    }

    /** The same for two stacks whose tensors have the same shapes. */
    public long shapesHash() {
        return shapesHash;
    }

    long[] words() {
        return words;
    }

    int length() {
        return length;
    }

    Object[] arrays() {
        return arrays;
    }

    private void write(@Nullable Object value) {
        switch (value) {
            case Tensor tensor -> writeTensor(tensor);
            case null -> put(Stacks.NONE);
            case Handle handle -> put(Stacks.HANDLE).put(handle.address());
            case Long number -> put(Stacks.INT).put(number);
            case Integer number -> put(Stacks.INT).put(number);
            case Double number -> put(Stacks.DOUBLE).put(Double.doubleToRawLongBits(number));
            case Boolean flag -> put(Stacks.BOOL).put(flag ? 1 : 0);
            case String text -> put(Stacks.STRING).putBytes(text.getBytes(StandardCharsets.UTF_8));
            case Boxed.ListOf list ->
                put(Stacks.LIST).put(list.element().prototype().address()).putAll(list.items());
            case Boxed.Tuple tuple -> put(Stacks.TUPLE).putAll(tuple.items());
            case Boxed.Dict dict -> {
                TorchType pair = new TorchType(TorchType.Kind.TUPLE, dict.key(), dict.value());
                put(Stacks.DICT).write(new Boxed.ListOf(pair, dict.entries()));
            }
            case Boxed.Complex number -> {
                put(Stacks.COMPLEX).put(Double.doubleToRawLongBits(number.real()));
                put(Double.doubleToRawLongBits(number.imaginary()));
            }
            case Boxed.Named named
            when named.tensor().dtype() != DType.STRING -> {
                put(Stacks.NAMED).put(named.names().size());
                named.names().forEach(name -> putBytes((name == null ? "*" : name).getBytes(StandardCharsets.UTF_8)));
                writeTensor(named.tensor());
            }
            case Boxed.Empty empty ->
                put(Stacks.EMPTY).put(ScalarTypes.code(empty.dtype())).put(1).put(empty.size());
            case Boxed.Device _ -> put(Stacks.DEVICE);
            default -> throw new IllegalArgumentException("PyTorch can't take " + value);
        }
    }

    private void writeTensor(Tensor tensor) {
        long[] shape = Tensors.shape(tensor);
        if (tensor.dtype() == DType.STRING && shape.length == 0) {
            put(Stacks.STRING).putBytes((byte[]) Tensors.data(tensor));
            return;
        }
        put(Stacks.TENSOR).put(ScalarTypes.code(tensor.dtype())).put(shape.length);
        for (long size : shape) {
            put(size);
            shapesHash = shapesHash * 1_000_003 + size;
        }
        putArray(Tensors.data(tensor));
    }

    private void putAll(List<?> items) {
        put(items.size());
        items.forEach(this::write);
    }

    private void putBytes(byte[] bytes) {
        put(bytes.length).putArray(bytes);
    }

    private StackWriter put(long word) {
        if (length == words.length) {
            words = Arrays.copyOf(words, 2 * length);
        }
        words[length++] = word;
        return this;
    }

    private void putArray(Object array) {
        if (arrayCount == arrays.length) {
            arrays = Arrays.copyOf(arrays, 2 * arrayCount + 1);
        }
        arrays[arrayCount++] = array;
    }
}
