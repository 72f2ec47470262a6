package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;

/** Does once, on a matrix, the arithmetic that a model does on each feature before it sets them side by side. */
final class StackedArithmetic implements Rewrite {
    private static final int MIN_COLUMNS = 3;
    private static final int MAX_DEPTH = 16;
    private static final String[] ELEMENTWISE = {
        "Add",
        "AddV2",
        "Sub",
        "Mul",
        "RealDiv",
        "Maximum",
        "Minimum",
        "Less",
        "LessEqual",
        "Greater",
        "GreaterEqual",
        "SelectV2",
        "Cast",
        "Neg",
        "Abs",
        "Log",
        "Log1p",
        "Sqrt",
        "Square",
        "Exp",
        "Tanh",
        "Sigmoid",
        "Relu"
    };

    /**
     * Columns can be stacked if these agree.
     *
     * @param constants which operands are constants of one element
     */
    private record Kind(String op, Map<String, AttrValue> attrs, Shape shape, List<Boolean> constants) {}

    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        return Columns.mergeRuns(
                value, MIN_COLUMNS, StackedArithmetic::kind, run -> stack(run, MAX_DEPTH, editor), editor);
    }

    /** All operands that vary must come from one feature: two features could broadcast against each other. */
    private static @Nullable Kind kind(Value column) {
        if (!Columns.isColumn(column)
                || !column.is(ELEMENTWISE)
                || column.isConstant()
                || feature(column, MAX_DEPTH) == null) {
            return null;
        }
        return new Kind(
                column.node().op(),
                column.node().attrs(),
                column.shape(),
                column.inputs().stream().map(Value::isConstant).toList());
    }

    /** The one value that {@code column} is an elementwise function of. */
    private static @Nullable Value feature(Value column, int depth) {
        if (!column.is(ELEMENTWISE) || depth == 0) {
            return column;
        }
        Value feature = null;
        for (Value input : column.inputs()) {
            if (input.isConstant()) {
                if (input.shape().size() != 1
                        || input.shape().rank() > column.shape().rank()) {
                    return null;
                }
                continue;
            }
            Value source = input.shape().equals(column.shape()) ? feature(input, depth / 2) : null;
            if (source == null || (feature != null && !feature.equals(source))) {
                return null;
            }
            feature = source;
        }
        return feature;
    }

    private static Value stack(List<Value> columns, int depth, Editor editor) {
        Value first = columns.get(0);
        if (first.isConstant()) {
            return Columns.join(
                    columns.stream()
                            .map(one -> editor.reshape(one, Shape.of(1)))
                            .toList(),
                    editor);
        }
        Kind kind = kind(first);
        if (depth == 0
                || kind == null
                || !columns.stream().map(StackedArithmetic::kind).allMatch(kind::equals)) {
            return Columns.join(columns, editor);
        }
        List<Value> operands = IntStream.range(0, first.inputs().size())
                .mapToObj(i ->
                        stack(columns.stream().map(column -> column.input(i)).toList(), depth - 1, editor))
                .toList();
        return editor.like(first, operands).shaped(Shape.of(first.shape().dim(0), columns.size()));
    }
}
