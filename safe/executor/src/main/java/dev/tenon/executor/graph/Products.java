package dev.tenon.executor.graph;

import static dev.tenon.executor.graph.GraphBuilder.requireFloat;
import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.Operator.Masking;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** Adds matrix products and attention to a graph. */
public final class Products {
    private static final int ATTENTION_RANK = 4;

    private Products() {}

    /**
     * The product of the last two axes, with the others broadcast. If {@code left} is the softmax of a scaled and masked
     * product, the whole becomes one attention node.
     */
    public static Value multiply(GraphBuilder graph, Value left, Value right) {
        requireFloat(left);
        requireFloat(right);
        require(
                left.rank() > 0 && right.rank() > 1 && left.size(-1) == right.size(-2),
                "matrices that can be multiplied");
        if (right.rank() == 2 && right.isWeight()) {
            View weight = graph.materialize(right).permute(1, 0);
            // A weight that is broadcast has a size that depends on the call, and would be packed for each size.
            if (weight.equals(weight.compact())) {
                Operator linear = new Operator.Linear(Operator.Precision.QUANTIZABLE);
                return Value.of(graph.addRowNode(linear, left, right.size(1), List.of(weight)));
            }
        }
        require(left.rank() > 1, "a matrix on the left of a computed one");
        int[] batch = Shapes.broadcast(getBatchShape(left), getBatchShape(right));
        Value attention = tryAttention(graph, left, right, batch);
        if (attention != null) {
            return attention;
        }
        List<View> inputs =
                List.of(graph.toDenseRows(expandBatch(graph, left, batch)), expandBatch(graph, right, batch));
        int[] shape = Shapes.splice(batch, batch.length, 0, left.size(-2), right.size(-1));
        return new Value(
                graph.addNode(new Operator.BatchProduct(), inputs, DType.FLOAT32, shape),
                new Value.Product(left, right));
    }

    /** {@code softmax(scale * queries * keys' + mask) * values} over the last two axes. */
    public static Value attend(
            GraphBuilder graph,
            Value queries,
            Value keys,
            Value values,
            @Nullable Value mask,
            float scale,
            Masking masking) {
        int[] batch = {};
        for (Value operand : List.of(queries, keys, values)) {
            requireFloat(operand);
            require(operand.rank() > 1, "matrices in attention");
            batch = Shapes.broadcast(batch, getBatchShape(operand));
        }
        require(queries.size(-1) == keys.size(-1) && keys.size(-2) == values.size(-2), "matching sizes in attention");
        List<View> inputs = new ArrayList<>();
        inputs.add(graph.toDenseRows(toHeads(graph, expandBatch(graph, queries, batch))));
        inputs.add(toHeads(graph, expandBatch(graph, keys, batch)));
        inputs.add(toHeads(graph, expandBatch(graph, values, batch)));
        int queryCount = queries.size(-2);
        if (mask != null) {
            requireFloat(mask);
            View scores =
                    graph.materialize(mask).expand(Shapes.splice(batch, batch.length, 0, queryCount, keys.size(-2)));
            inputs.add(graph.toDenseRows(toHeads(graph, scores)));
        }
        int batchSize = inputs.getFirst().size(0);
        int headCount = inputs.getFirst().size(1);
        int width = values.size(-1);
        Operator attention = new Operator.Attention(scale, masking, Double.POSITIVE_INFINITY);
        View result = graph.addNode(
                        attention, inputs, DType.FLOAT32, batchSize, queryCount, Shapes.countElements(headCount, width))
                .reshape(batchSize, queryCount, headCount, width)
                .permute(0, 2, 1, 3);
        return Value.of(result.reshape(Shapes.splice(batch, batch.length, 0, queryCount, width)));
    }

    private static @Nullable Value tryAttention(GraphBuilder graph, Value probabilities, Value values, int[] batch) {
        List<Value> zeroing = getArguments(probabilities, Operation.SELECT_POSITIVE);
        boolean zeroes = !zeroing.isEmpty() && new Value.Scalar(0).equals(zeroing.get(2).definition);
        Value softmax = zeroes ? zeroing.get(1) : probabilities;
        if (!(softmax.definition instanceof Value.Softmax(Value scores))
                || !Arrays.equals(batch, getBatchShape(scores))
                || !Arrays.equals(scores.shape, probabilities.shape)) {
            return null;
        }
        List<Value> selection = getArguments(scores, Operation.SELECT_POSITIVE);
        if (!selection.isEmpty() && selection.get(2).definition instanceof Value.Scalar(float fill)) {
            Value mask = selection.getFirst();
            // With an infinite fill, a query that sees no key would have a sum of NaN, and probabilities of 0.
            boolean sameMask = !zeroes
                    || (Float.isFinite(fill) && graph.materialize(mask).equals(graph.materialize(zeroing.getFirst())));
            return sameMask
                    ? tryAttention(
                            graph, selection.get(1), mask, new Masking.Selecting(fill, zeroes), values, scores.shape)
                    : null;
        }
        if (zeroes) {
            return null;
        }
        if (!selection.isEmpty() && selection.get(1).definition instanceof Value.Scalar(float fill)) {
            Value visible =
                    graph.map(Operation.SELECT_POSITIVE, graph.compact(selection.getFirst()), Value.of(0), Value.of(1));
            return tryAttention(
                    graph, selection.get(2), visible, new Masking.Selecting(fill, false), values, scores.shape);
        }
        Masking additive = new Masking.Additive(false);
        List<Value> terms = getArguments(scores, Operation.ADD);
        if (terms.isEmpty()) {
            return tryAttention(graph, scores, null, additive, values, scores.shape);
        }
        Value attention = tryAttention(graph, terms.get(0), terms.get(1), additive, values, scores.shape);
        return attention != null
                ? attention
                : tryAttention(graph, terms.get(1), terms.get(0), additive, values, scores.shape);
    }

    /** Empty unless {@code value} is the result of {@code operation}. */
    private static List<Value> getArguments(Value value, Operation operation) {
        return value.definition instanceof Value.Mapped mapped && mapped.operation() == operation
                ? mapped.arguments()
                : List.of();
    }

    /** Succeeds if {@code scaled} is a product, which may be multiplied or divided by a scalar. */
    private static @Nullable Value tryAttention(
            GraphBuilder graph, Value scaled, @Nullable Value mask, Masking masking, Value values, int[] shape) {
        Value product = scaled;
        float scale = 1;
        if (scaled.definition instanceof Value.Mapped(Operation operation, List<Value> factors)
                && (operation == Operation.MULTIPLY || operation == Operation.DIVIDE)
                && factors.get(1).definition instanceof Value.Scalar(float factor)) {
            product = factors.getFirst();
            scale = operation == Operation.MULTIPLY ? factor : 1 / factor;
        }
        boolean normal = Float.isFinite(scale) && Math.abs(scale) >= Float.MIN_NORMAL;
        if (normal
                && product.definition instanceof Value.Product(Value queries, Value keys)
                && Arrays.equals(product.shape, shape)) {
            return attend(graph, queries, graph.transpose(keys, -1, -2), values, mask, scale, masking);
        }
        return null;
    }

    private static int[] getBatchShape(Value matrices) {
        return Arrays.copyOf(matrices.shape, matrices.rank() - 2);
    }

    private static View expandBatch(GraphBuilder graph, Value matrices, int[] batch) {
        return graph.materialize(matrices)
                .expand(Shapes.splice(batch, batch.length, 0, matrices.size(-2), matrices.size(-1)));
    }

    /** Gives matrices exactly one batch axis and one axis of heads. */
    private static View toHeads(GraphBuilder graph, View matrices) {
        int rank = matrices.rank();
        int headCount = rank < ATTENTION_RANK ? 1 : matrices.size(-3);
        int batchSize = Shapes.countElements(matrices.shape(), 0, rank - 2) / headCount;
        return graph.reshape(matrices, batchSize, headCount, matrices.size(-2), matrices.size(-1));
    }
}
