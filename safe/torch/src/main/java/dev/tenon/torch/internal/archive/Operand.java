package dev.tenon.torch.internal.archive;

import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** An argument or result of a node or graph. */
public sealed interface Operand {
    /** What a name stands for. */
    enum Sort {
        TENSOR,
        INT,
        FLOAT,
        BOOL
    }

    /** A value computed at run time. Inside a list that mixes sorts, each is marked as a tensor. */
    record Ref(String name, Sort sort) implements Operand {}

    /** A boxed value. A dtype, layout or memory format is libtorch's number for it, and every device is the CPU. */
    record Literal(@Nullable Object value) implements Operand {}

    /** A list or tuple. */
    record Items(List<Operand> items) implements Operand {}

    /** The body of a higher-order operator. */
    record Subgraph(FxGraph graph) implements Operand {}

    /** Something that only Python can supply, or that a later version of the format added. */
    record Foreign(String description) implements Operand {}

    /** This operand, or the items of a list at any depth. */
    default Stream<Operand> leaves() {
        return this instanceof Items list ? list.items().stream().flatMap(Operand::leaves) : Stream.of(this);
    }

    /** The names among the {@link #leaves}. */
    default Stream<String> names() {
        return leaves().filter(Ref.class::isInstance).map(leaf -> ((Ref) leaf).name());
    }
}
