package dev.tenon.torch.internal.state;

import dev.tenon.raw.torch.ScriptObjects;
import dev.tenon.raw.torch.Stacks;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.StackWriter;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jetbrains.annotations.Nullable;

/** Takes native values apart, and copies tensors. Every handle that is returned belongs to {@code owner}. */
public final class Values {

    private static final long CONTIGUOUS_FORMAT = 0;
    private static final Routine CLONE = new Routine(Stacks.operatorCallable("aten::clone", ""));

    private Values() {}

    /** Whether the value is a tensor or may hold one. */
    static boolean isReference(Handle value) {
        return value.isTensor() || value.isObject() || value.isList() || value.isDict() || value.isTuple();
    }

    /** The items of a list or tuple, the values of a dict or the attributes of an object; otherwise empty. */
    public static List<Handle> getChildren(Handle value, Handles owner) {
        if (value.isObject()) {
            return IntStream.range(0, ScriptObjects.getSlotCount(value.address()))
                    .mapToObj(i -> owner.add(Handle.adopt(ScriptObjects.getSlot(value.address(), i))))
                    .toList();
        }
        if (value.isTuple()) {
            List<Handle> items = Operator.named("prim::TupleUnpack").keepAll(List.of(value), 1);
            items.forEach(owner::add);
            return items;
        }
        if (value.isDict()) {
            return getChildren(owner.run("aten::values.str", value), owner);
        }
        if (!value.isList()) {
            return List.of();
        }
        long count = (Long) Objects.requireNonNull(Operator.named("aten::len.t").get(value));
        return LongStream.range(0, count)
                .mapToObj(i -> owner.run("aten::__getitem__.t", value, i))
                .toList();
    }

    /** The keys of a dict, in the order of its {@linkplain #getChildren values}. */
    public static List<Handle> getKeys(Handle dict, Handles owner) {
        return getChildren(owner.run("aten::keys.str", dict), owner);
    }

    /** Equal for all views of one storage, and for all references to one container or object. */
    public static long getMemoryKey(Handle value) {
        return value.isTensor() && value.isStrided() && value.size() > 0 ? value.storageAddress() : value.identity();
    }

    /** A row-major copy of a tensor. */
    public static Handle cloneContiguous(Handle tensor, Handles owner) {
        return clone(tensor, CONTIGUOUS_FORMAT, owner);
    }

    /** A copy of a tensor that has its strides. */
    static Handle clone(Handle tensor, Handles owner) {
        return clone(tensor, null, owner);
    }

    /** Outside inference mode, so that a model that computes gradients may use the result. */
    private static Handle clone(Handle tensor, @Nullable Long memoryFormat, Handles owner) {
        StackWriter stack =
                new StackWriter(2).add(owner.run("aten::detach", tensor)).add(memoryFormat);
        return owner.add(CLONE.call(stack, Stacks.KEEP | Stacks.NO_INFERENCE_MODE, 1)
                .handles()
                .getFirst());
    }
}
