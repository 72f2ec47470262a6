package dev.tenon.executor.plan;

import dev.tenon.DType;
import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.step.WeightMagnitudes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Proves a bound on the magnitude of each float32 buffer, for any input. A finite bound also says that there is no NaN.
 * An operator without a rule here has an infinite bound.
 */
final class MagnitudeBounds {
    private static final double UNKNOWN = Double.POSITIVE_INFINITY;
    /** So far below overflow that the sum of the squares of a row is finite too, whatever the rounding. */
    private static final double LIMIT = 1e16;

    private final WeightStore weights;
    private final Map<Buffer, Double> bounds = new HashMap<>();

    MagnitudeBounds(WeightStore weights) {
        this.weights = weights;
    }

    double get(View view) {
        Buffer buffer = view.buffer();
        if (buffer.dtype() != DType.FLOAT32) {
            return UNKNOWN;
        }
        return buffer.isWeight()
                ? limit(WeightMagnitudes.findLargest(buffer, weights))
                : bounds.getOrDefault(buffer, UNKNOWN);
    }

    /** Records a node, after those before it. */
    void add(Node node) {
        if (node.outputs().isEmpty() || node.output().dtype() != DType.FLOAT32) {
            return;
        }
        double bound = limit(computeBound(node));
        Node.Epilogue epilogue = node.epilogue();
        if (epilogue != null) {
            double[] inputs = new double[epilogue.operands().size() + 1];
            double result = bound;
            Arrays.setAll(inputs, i -> i == 0 ? result : get(epilogue.operands().get(i - 1)));
            bound = evaluate(
                    epilogue.pointwise().expression(),
                    inputs,
                    epilogue.pointwise().parameters());
        }
        for (Buffer output : node.outputs()) {
            bounds.put(output, bound);
        }
    }

    /** The bound of an attention node's scores before the mask, if its values are finite too. */
    double computeScoreBound(Node node, Operator.Attention attention) {
        double product =
                limit(get(node.input(0)) * get(node.input(1)) * node.input(0).size(3));
        return Double.isFinite(get(node.input(2))) ? limit(product * Math.abs(attention.scale())) : UNKNOWN;
    }

    private double computeBound(Node node) {
        return switch (node.operator()) {
            case Operator.Literal literal ->
                Arrays.stream(literal.value().toDoubleArray())
                        .map(Math::abs)
                        .max()
                        .orElse(0);
            case Operator.Convert(boolean toAttentionMask) ->
                !toAttentionMask && node.input(0).dtype().byteSize() == 1 ? 255 : UNKNOWN;
            case Operator.Copy _ ->
                node.inputs().stream().mapToDouble(this::get).max().orElse(0);
            case Operator.Gather _ -> get(node.input(0));
            case Operator.Pointwise(Expression expression, List<Float> parameters) ->
                evaluate(
                        expression,
                        node.inputs().stream().mapToDouble(this::get).toArray(),
                        parameters);
            case Operator.Linear _, Operator.BatchProduct _ ->
                get(node.input(0)) * get(node.input(1)) * node.input(0).size(-1);
            case Operator.RowSum _ -> get(node.input(0)) * node.input(0).size(-1);
            case Operator.Normalize(float epsilon) ->
                Double.isFinite(get(node.input(0))) && epsilon >= Float.MIN_NORMAL
                        ? Math.sqrt(node.input(0).size(-1))
                        : UNKNOWN;
            // A call checks its mask for values that would give NaN.
            case Operator.Attention attention -> Double.isFinite(attention.scoreBound()) ? get(node.input(2)) : UNKNOWN;
            default -> UNKNOWN;
        };
    }

    private static double evaluate(Expression expression, double[] inputs, List<Float> parameters) {
        return limit(
                switch (expression) {
                    case Expression.Input(int index) -> inputs[index];
                    case Expression.Parameter(int index) -> Math.abs(parameters.get(index));
                    case Expression.Literal(float value) -> Math.abs(value);
                    case Expression.Apply(Operation operation, List<Expression> arguments) -> {
                        double[] operands = arguments.stream()
                                .mapToDouble(argument -> evaluate(argument, inputs, parameters))
                                .toArray();
                        boolean finite = Arrays.stream(operands).allMatch(Double::isFinite);
                        yield finite
                                ? apply(operation, operands, arguments.getLast() instanceof Expression.Parameter)
                                : UNKNOWN;
                    }
                });
    }

    private static double apply(Operation operation, double[] operands, boolean lastIsExact) {
        return switch (operation) {
            case ADD, SUBTRACT -> operands[0] + operands[1];
            case MULTIPLY -> operands[0] * operands[1];
            case MULTIPLY_ADD -> operands[0] * operands[1] + operands[2];
            case DIVIDE -> lastIsExact ? operands[0] / operands[1] : UNKNOWN;
            case MAXIMUM, MINIMUM, SELECT_POSITIVE, SELECT_EQUAL ->
                Arrays.stream(operands).max().orElse(0);
            case NEGATE, ABS, SILU, GELU, GELU_TANH -> operands[0];
            case SIGMOID, TANH, ERF -> 1;
            case ERFC -> 2;
            default -> UNKNOWN;
        };
    }

    /** Also maps NaN to infinity. */
    private static double limit(double bound) {
        return bound <= LIMIT ? bound : UNKNOWN;
    }
}
