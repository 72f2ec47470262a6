package dev.tenon.tensorflow.differential;

import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.NativeGraph;
import dev.tenon.tensorflow.internal.NativeSession;
import dev.tenon.tensorflow.internal.SessionConfigs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/** Runs a graph op by op, with neither Tenon's passes nor TensorFlow's optimiser, and judges other results by that. */
final class Reference implements AutoCloseable {
    /** Past this, whether a sum overflows depends on the order of its terms. */
    private static final double NEAR_OVERFLOW = 1e34;

    private static final double RELATIVE_TOLERANCE = 1e-4;
    private static final double PERTURBATION = 1e-6;
    private static final int PERTURBATION_COUNT = 4;

    /** How much further than a perturbed input a different order of rounding may move a result. */
    private static final double SENSITIVITY_MULTIPLIER = 20;

    private final NativeGraph graph;
    private final NativeSession session;
    private final List<String> floatNodes;

    Reference(GraphDef definition) {
        this.graph = NativeGraph.of(definition);
        this.session = new NativeSession(graph, SessionConfigs.runOnce());
        this.floatNodes = definition.getNodeList().stream()
                .filter(node -> GraphBuilder.FLOAT.equals(node.getAttrMap().get("T"))
                        && !node.getOp().equals("Shape"))
                .map(NodeDef::getName)
                .toList();
    }

    /** Null if the graph refuses the inputs. */
    @Nullable
    Tensor run(String output, Map<String, Tensor> inputs) {
        Tensor[] results = run(List.of(output), inputs);
        return results == null ? null : results[0];
    }

    /** Whether any value is so large that no two kernels need agree on the result. */
    boolean isNearOverflow(Map<String, Tensor> inputs) {
        Tensor[] results = run(floatNodes, inputs);
        return results != null
                && Stream.of(results)
                        .flatMapToDouble(result -> DoubleStream.of(toDoubles(result)))
                        .anyMatch(value -> Double.isFinite(value) && Math.abs(value) > NEAR_OVERFLOW);
    }

    /** The absolute tolerance for each element of an output; infinite where rounding decides even its class. */
    double[] computeTolerances(String output, Map<String, Tensor> inputs, RandomGenerator random) {
        double[] expected = toDoubles(Objects.requireNonNull(run(output, inputs)));
        double[] tolerances = new double[expected.length];
        double sensitivity = 0;
        for (int round = 0; round < PERTURBATION_COUNT; round++) {
            Map<String, Tensor> perturbed = new LinkedHashMap<>(inputs);
            perturbed.replaceAll((_, input) -> perturb(input, random));
            double[] moved = toDoubles(Objects.requireNonNull(run(output, perturbed)));
            for (int i = 0; i < expected.length; i++) {
                if (Double.isFinite(expected[i]) && Double.isFinite(moved[i])) {
                    sensitivity = Math.max(sensitivity, Math.abs(expected[i] - moved[i]));
                } else if (Double.compare(expected[i], moved[i]) != 0) {
                    tolerances[i] = Double.POSITIVE_INFINITY;
                }
            }
        }
        double scale = DoubleStream.of(expected)
                .filter(Double::isFinite)
                .map(Math::abs)
                .reduce(1, Math::max);
        for (int i = 0; i < expected.length; i++) {
            tolerances[i] += RELATIVE_TOLERANCE * scale + SENSITIVITY_MULTIPLIER * sensitivity;
        }
        return tolerances;
    }

    static double[] toDoubles(Tensor tensor) {
        return tensor.cast(DType.FLOAT64).toDoubleArray();
    }

    private static Tensor perturb(Tensor input, RandomGenerator random) {
        if (input.dtype() != DType.FLOAT32) {
            return input;
        }
        double[] values = DoubleStream.of(toDoubles(input))
                .map(value -> value * (1 + PERTURBATION * random.nextGaussian()))
                .toArray();
        return Tensor.of(values, input.shape()).cast(DType.FLOAT32);
    }

    private Tensor @Nullable [] run(List<String> fetches, Map<String, Tensor> inputs) {
        try {
            return session.call(List.copyOf(inputs.keySet()), Map.of(), fetches, List.of())
                    .run(inputs.values().toArray(Tensor[]::new), 1);
        } catch (TenonException _) {
            return null;
        }
    }

    @Override
    public void close() {
        try (graph) {
            session.close();
        }
    }
}
