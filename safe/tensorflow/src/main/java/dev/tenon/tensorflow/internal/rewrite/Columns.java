package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/** Features that a model sets side by side in one matrix, with a {@code Pack} of vectors or a concat of matrices. */
final class Columns {
    private Columns() {}

    /** One value for each example: {@code [batch]} or {@code [batch, 1]}. */
    static boolean isColumn(Value value) {
        return value.shape().rank() == 1
                || (value.shape().rank() == 2 && value.shape().dim(1) == 1);
    }

    /** What {@code value} sets side by side; empty if it is something else. */
    static List<Value> of(Value value) {
        int count = value.inputs().size();
        boolean packs = value.is("Pack") && Math.abs(value.attr("axis").getI()) == 1;
        boolean concatenates = value.is("ConcatV2")
                && (value.input(count - 1).hasInts(1) || value.input(count - 1).hasInts(-1));
        if (value.shape().rank() != 2 || !(packs || concatenates)) {
            return List.of();
        }
        List<Value> parts = packs ? value.inputs() : value.inputs().subList(0, count - 1);
        return parts.stream().allMatch(part -> part.shape().rank() == (packs ? 1 : 2)) ? parts : List.of();
    }

    /** Columns of the same shape as one matrix. */
    static Value join(List<Value> columns, Editor editor) {
        Shape shape = columns.get(0).shape();
        Value joined =
                shape.rank() == 1 ? editor.op("Pack", Map.of("axis", Attrs.of(1)), columns) : editor.concat(columns, 1);
        return joined.shaped(Shape.of(shape.dim(0), columns.size()));
    }

    /**
     * Replaces each run of at least {@code minimum} neighbouring parts that are of the same kind with one matrix.
     *
     * @param kind null for a part that can't be merged
     * @return null if nothing was merged
     */
    static @Nullable Value mergeRuns(
            Value value,
            int minimum,
            Function<Value, @Nullable Object> kind,
            Function<List<Value>, Value> merge,
            Editor editor) {
        List<Value> parts = of(value);
        List<Value> merged = new ArrayList<>();
        for (int start = 0; start < parts.size(); ) {
            Object first = kind.apply(parts.get(start));
            int end = start + 1;
            while (first != null && end < parts.size() && first.equals(kind.apply(parts.get(end)))) {
                end++;
            }
            List<Value> run = parts.subList(start, end);
            merged.addAll(run.size() >= minimum ? List.of(merge.apply(run)) : run);
            start = end;
        }
        if (merged.size() == parts.size()) {
            return null;
        }
        merged.replaceAll(part -> part.shape().rank() == 1 ? editor.reshape(part, Shape.of(-1, 1)) : part);
        return editor.concat(merged, 1);
    }
}
