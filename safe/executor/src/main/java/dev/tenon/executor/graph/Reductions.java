package dev.tenon.executor.graph;

import static dev.tenon.executor.graph.GraphBuilder.requireFloat;
import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.executor.expression.Operation;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/** Adds sums, and the normalizations that are built on them, to a graph. A reduced axis stays, with the size 1. */
public final class Reductions {
    /** Longer sums go one axis at a time, so that rounding errors stay small. */
    private static final int MAX_JOINT_LENGTH = 1024;

    /** The longest sum that is accumulated in sequence; its error is about 1e-5 of the result. */
    private static final int MAX_LENGTH = 1 << 16;

    private Reductions() {}

    public static Value sum(GraphBuilder graph, Value value, BitSet axes) {
        requireFloat(value);
        require(axes.length() <= value.rank(), "axes within the rank");
        Value weighted = tryWeightedSum(graph, value, axes);
        if (weighted != null) {
            return weighted;
        }
        int[] order = graph.materialize(value).findMemoryOrder();
        Value result = graph.permute(value, order);
        int start = 0;
        while (start < order.length) {
            int end = start + 1;
            if (axes.get(order[start])) {
                while (end < order.length
                        && axes.get(order[end])
                        && Shapes.countElements(result.shape, start, end + 1) <= MAX_JOINT_LENGTH) {
                    end++;
                }
                result = sumAdjacentAxes(graph, result, start, end);
            }
            start = end;
        }
        return graph.permute(result, Shapes.invert(order));
    }

    public static Value average(GraphBuilder graph, Value value, BitSet axes) {
        Value sum = sum(graph, value, axes);
        int count = value.elementCount() / sum.elementCount();
        return graph.map(Operation.DIVIDE, sum, Value.of(count));
    }

    /** {@code (value - mean) / sqrt(variance + epsilon)}, with the mean and the biased variance over {@code axes}. */
    public static Value normalize(GraphBuilder graph, Value value, BitSet axes, float epsilon) {
        if (axes.cardinality() == 1 && axes.length() == value.rank()) {
            require(value.size(-1) <= MAX_LENGTH, "a shorter axis to normalize");
            return Value.of(graph.addRowNode(new Operator.Normalize(epsilon), value, value.size(-1), List.of()));
        }
        Value mean = average(graph, value, axes);
        Value deviation = graph.map(Operation.SUBTRACT, value, mean);
        Value variance = average(graph, graph.map(Operation.MULTIPLY, deviation, deviation), axes);
        Value spread = graph.map(Operation.SQRT, graph.map(Operation.ADD, variance, Value.of(epsilon)));
        return graph.map(Operation.MULTIPLY, deviation, graph.map(Operation.DIVIDE, Value.of(1), spread));
    }

    public static Value softmax(GraphBuilder graph, Value value, int axis) {
        int last = value.rank() - 1;
        if (axis != last) {
            return graph.transpose(softmax(graph, graph.transpose(value, axis, last), last), axis, last);
        }
        return new Value(
                graph.addRowNode(new Operator.Softmax(), value, value.size(last), List.of()), new Value.Softmax(value));
    }

    /** Removes {@code axes}, which have the size 1. */
    public static Value removeAxes(GraphBuilder graph, Value value, BitSet axes) {
        return graph.reshape(
                value,
                IntStream.range(0, value.rank())
                        .filter(axis -> !axes.get(axis))
                        .map(value::size)
                        .toArray());
    }

    /** The axes from {@code start} up to {@code end}. */
    public static BitSet selectAxes(int start, int end) {
        BitSet axes = new BitSet();
        axes.set(start, end);
        return axes;
    }

    private static Value sumAdjacentAxes(GraphBuilder graph, Value value, int start, int end) {
        int[] shape = value.shape();
        int outer = Shapes.countElements(shape, 0, start);
        int length = Shapes.countElements(shape, start, end);
        int inner = Shapes.countElements(shape, end, shape.length);
        require(length <= MAX_LENGTH, "a shorter axis to sum");
        Arrays.fill(shape, start, end, 1);
        Value sum = inner == 1
                ? Value.of(graph.addRowNode(new Operator.RowSum(), graph.reshape(value, outer, length), 1, List.of()))
                : Images.poolSum(
                        graph,
                        graph.reshape(value, 1, outer, length, inner),
                        Window.createIdentity(outer),
                        new Window(length, 1, 1, 0, 1));
        return graph.reshape(sum, shape);
    }

    /** Recognises the sum over tokens of {@code [batch, tokens, width]} times one weight for each token. */
    private static @Nullable Value tryWeightedSum(GraphBuilder graph, Value value, BitSet axes) {
        if (value.rank() != 3
                || value.size(1) > MAX_LENGTH
                || !axes.equals(selectAxes(1, 2))
                || !(value.definition instanceof Value.Mapped(Operation operation, List<Value> factors))
                || operation != Operation.MULTIPLY) {
            return null;
        }
        for (int i = 0; i < 2; i++) {
            Value rows = factors.get(i);
            View factor = factors.get(1 - i).view;
            if (factor != null
                    && factor.expand(value.shape).stride(2) == 0
                    && rows.rank() == 3
                    && rows.elementCount() == value.elementCount()) {
                View weights = factor.expand(value.shape).slice(2, 0, 1, 1).reshape(value.size(0), value.size(1));
                List<View> inputs = List.of(graph.toDense(graph.materialize(rows)), weights);
                return Value.of(graph.addNode(
                        new Operator.WeightedSum(false), inputs, DType.FLOAT32, value.size(0), 1, value.size(2)));
            }
        }
        return null;
    }
}
