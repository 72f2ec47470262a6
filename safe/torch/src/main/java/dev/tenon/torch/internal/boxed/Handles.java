package dev.tenon.torch.internal.boxed;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/** Native values that are closed together. For one thread. */
public final class Handles implements AutoCloseable {
    private final List<Handle> open = new ArrayList<>();

    public Handle add(Handle handle) {
        open.add(handle);
        return handle;
    }

    /** Runs an operator now, and keeps its result here. */
    public Handle run(String operator, @Nullable Object... arguments) {
        return add(Operator.named(operator).keep(arguments));
    }

    /** The value if it is a tensor, or the tensors at any depth of a list or dict. */
    public List<Handle> tensorsIn(Handle value) {
        if (value.isTensor()) {
            return List.of(value);
        }
        List<Handle> tensors = new ArrayList<>();
        if (value.isList() || value.isDict()) {
            Handle items = value.isList() ? value : run("aten::values.str", value);
            long count =
                    (Long) Objects.requireNonNull(Operator.named("aten::len.t").get(items));
            for (long i = 0; i < count; i++) {
                tensors.addAll(tensorsIn(run("aten::__getitem__.t", items, i)));
            }
        }
        return tensors;
    }

    @Override
    public void close() {
        open.forEach(Handle::close);
        open.clear();
    }
}
