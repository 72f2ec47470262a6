package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.Leaf;
import dev.tenon.tensorflow.internal.flat.Node;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * A rough measure of the size of the ops in which a graph spends its time. It tells whether waking other threads for
 * each of them can pay: one large op doesn't make up for a hundred small ones.
 *
 * @param flops for inputs whose varying dimensions are all 1
 * @param convolves whether it has convolutions
 */
public record Workload(double flops, boolean convolves) {
    /** About what the multipliers get done while an elementwise op makes one value. */
    private static final double FLOPS_PER_VALUE = 50;

    /** Enough for any call to count as heavy. */
    private static final double UNKNOWN_FLOPS = 1e12;

    private static final Set<String> PRODUCTS =
            Set.of("MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", "Einsum");

    public static Workload of(FlatGraph graph) {
        List<Node> nodes = graph.nodes().stream()
                .filter(node -> !node.isConstant() && !node.types().isEmpty())
                .toList();
        double[] sizes =
                nodes.stream().mapToDouble(node -> flops(node.output(0))).toArray();
        double weightedMean = Arrays.stream(sizes).map(size -> size * size).sum()
                / Math.max(1, Arrays.stream(sizes).sum());
        return new Workload(weightedMean, nodes.stream().anyMatch(node -> isConvolution(node.op())));
    }

    private static boolean isConvolution(String op) {
        return op.contains("Conv2") || op.contains("Conv3");
    }

    private static double flops(Value value) {
        String op = value.node().op();
        double values = value.shape().knownSize();
        if (op.startsWith("Decode") && value.shape().varying() > 1) {
            // The size of an image or a sound can't be told from the number of inputs.
            return UNKNOWN_FLOPS;
        }
        Layer layer = Layer.of(value);
        if (layer != null && layer.kind() == Layer.Kind.DENSE) {
            return 2 * rows(layer.input()) * layer.weights().shape().size();
        }
        if (isConvolution(op) && value.inputs().size() > 1) {
            Shape filter = value.input(1).shape();
            return 2
                    * values
                    * filter.knownSize()
                    / (double) Math.max(1, value.shape().dim(-1));
        }
        if (PRODUCTS.contains(op)) {
            return 2 * values * Math.max(1, value.input(0).shape().dim(-1));
        }
        // A loop, branch or compiled call is taken to multiply by the variables that it is given.
        double largestVariable = value.inputs().stream()
                .mapToDouble(input -> input.node().leaf() instanceof Leaf.Resource resource && input.is("VarHandleOp")
                        ? resource.contents().get(0).shape().knownSize()
                        : 0)
                .max()
                .orElse(0);
        return Math.max(2 * largestVariable, FLOPS_PER_VALUE * values);
    }

    /** A matrix whose rows vary has as many as the tensor that it was flattened from implies. */
    static double rows(Value matrix) {
        Value source = matrix;
        while (source.is("Reshape") ? source.input(0).shape().rank() == 2 : Layer.of(source) != null) {
            source = source.input(0);
        }
        Value unflattened = source.is("Reshape") ? source.input(0) : source;
        return Math.max(
                1,
                unflattened.shape().knownSize()
                        / (double) Math.max(1, source.shape().dim(-1)));
    }
}
