package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.Tensor;
import dev.tenon.pass.Pass;
import dev.tenon.pass.PassResult;
import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.NodeFactory;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.DataType;

/**
 * Has a convolution apply the ReLU or ELU that follows it, while its result is still in registers.
 *
 * <p>oneDNN's fused activations turn NaN into a number. So this bounds the magnitude of each value, and fuses only
 * where the bound shows that nothing is NaN or has overflowed. Where a bound is missing or has grown too large, the
 * graph measures the value. It returns those measurements as one more output, and its other outputs are valid only if
 * that one passes {@link #isInRange}.
 */
public final class ActivationFusion implements Pass<FlatGraph> {
    /** The bound on a measured value. */
    private static final double MEASURED_BOUND = 1e12;

    /** Far enough below the largest float for rounding errors, and for the sums inside an average. */
    private static final double MAX_BOUND = 1e33;

    private static final long MAX_WINDOW_ELEMENTS = 10_000;

    private final NodeFactory factory;
    private final Map<Value, Double> bounds = new HashMap<>();
    private final List<Value> measured = new ArrayList<>();
    private int fusedCount;

    ActivationFusion(NodeFactory factory) {
        this.factory = factory;
    }

    /** Whether the last output, half the sum of the squares of all measured elements, confirms their bound. */
    public static boolean isInRange(Tensor measurement) {
        return measurement.getDouble() <= MEASURED_BOUND * MEASURED_BOUND / 2;
    }

    @Override
    public String name() {
        return "activations fused into convolutions";
    }

    @Override
    public PassResult<FlatGraph> apply(FlatGraph graph) {
        FlatGraph fused = graph.rewrite(factory, this::rewrite);
        if (fusedCount == 0) {
            return new PassResult<>(graph, 0);
        }
        Editor editor = new Editor(factory, "range");
        List<Value> terms = measured.stream()
                .map(value -> editor.op("L2Loss", value).shaped(Shape.of()))
                .toList();
        List<Value> outputs = new ArrayList<>(fused.outputs());
        outputs.add(
                terms.isEmpty()
                        ? editor.constant(Tensor.scalar(0f))
                        : editor.op("AddN", Map.of(), terms).shaped(Shape.of()));
        return new PassResult<>(new FlatGraph(outputs), fusedCount);
    }

    private @Nullable Value rewrite(Value value, Editor editor) {
        LayerOutput output = value.is("Relu", "Relu6", "Elu") ? LayerOutput.of(value.input(0), 1, editor) : null;
        if (output == null
                || output.layer().kind() == Layer.Kind.DENSE
                || !output.layer().activation().isEmpty()
                || !establishBound(output.layer())) {
            record(value, deriveBound(value));
            return null;
        }
        Layer layer = output.layer();
        Value fused =
                output.replace(layer.withEnding(layer.residual(), value.node().op()), editor);
        record(fused, value.is("Relu6") ? 6 : boundOf(layer, this::boundOf));
        fusedCount++;
        return fused;
    }

    /** Measures as few of a layer's operands as it takes to bound its result. False if its parameters are too large. */
    private boolean establishBound(Layer layer) {
        if (!(boundOf(layer, _ -> MEASURED_BOUND) <= MAX_BOUND)) {
            return false;
        }
        List<Value> operands =
                layer.residual() == null ? List.of(layer.input()) : List.of(layer.input(), layer.residual());
        for (Value operand : operands) {
            if (!(boundOf(layer, this::boundOf) <= MAX_BOUND) && !(boundOf(operand) <= MEASURED_BOUND)) {
                measured.add(operand);
                bounds.put(operand, MEASURED_BOUND);
            }
        }
        return true;
    }

    private void record(Value value, double bound) {
        if (bound <= MAX_BOUND) {
            bounds.merge(value, bound, Math::min);
        }
    }

    /** NaN if there is none. */
    private double boundOf(Value value) {
        return bounds.getOrDefault(
                value, value.isConstant() ? value.magnitudes().largest() : Double.NaN);
    }

    private static double boundOf(Layer layer, ToDoubleFunction<Value> operandBound) {
        double fanIn = layer.weights().shape().size() / (double) layer.channels();
        return fanIn * layer.weights().magnitudes().largest() * operandBound.applyAsDouble(layer.input())
                + (layer.bias() == null ? 0 : layer.bias().magnitudes().largest())
                + (layer.residual() == null ? 0 : operandBound.applyAsDouble(layer.residual()));
    }

    private double deriveBound(Value value) {
        if (value.dtype() != DataType.DT_FLOAT || value.inputs().isEmpty()) {
            return Double.NaN;
        }
        Layer layer = Layer.of(value);
        if (layer != null) {
            return layer.kind() == Layer.Kind.DENSE ? Double.NaN : boundOf(layer, this::boundOf);
        }
        double first = boundOf(value.input(0));
        return switch (value.node().op()) {
            case "Identity", "Reshape", "Transpose", "StridedSlice", "Pad", "Relu", "Elu", "Tanh" -> first;
            case "Relu6" -> Math.min(first, 6);
            case "Sigmoid" -> Double.isNaN(first) ? first : 1;
            case "MaxPool", "AvgPool" -> hasPlainWindows(value) ? first : Double.NaN;
            case "Add", "AddV2", "Sub", "BiasAdd" -> first + boundOf(value.input(1));
            case "Mul" -> first * boundOf(value.input(1));
            case "ConcatV2" ->
                value.inputs().stream()
                        .limit(value.inputs().size() - 1)
                        .mapToDouble(this::boundOf)
                        .max()
                        .orElseThrow();
            default -> Double.NaN;
        };
    }

    /** With explicit padding, a window may hold no element. */
    private static boolean hasPlainWindows(Value pool) {
        double windowSize = pool.attr("ksize").getList().getIList().stream()
                .mapToDouble(size -> size)
                .reduce(1, (a, b) -> a * b);
        return windowSize <= MAX_WINDOW_ELEMENTS && !pool.text("padding").equals("EXPLICIT");
    }
}
