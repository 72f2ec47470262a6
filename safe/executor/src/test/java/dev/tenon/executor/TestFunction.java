package dev.tenon.executor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Tensor;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Value;
import dev.tenon.executor.graph.WeightStore;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** An executor for a function with one output, and the checks that its tests share. */
final class TestFunction implements AutoCloseable {
    final WeightStore weights = new WeightStore(2);
    final Executor executor;

    TestFunction(boolean int8, BiFunction<GraphBuilder, List<Value>, Value> body) {
        Lowering lowering = (graph, examples) -> {
            List<Value> inputs = IntStream.range(0, examples.size())
                    .mapToObj(i -> graph.addInput(i, examples.get(i)))
                    .toList();
            return new Lowering.Outputs(List.of("y"), List.of(body.apply(graph, inputs)));
        };
        executor = new Executor(lowering, weights, new Executor.Options(int8, false));
    }

    static float[] evaluate(BiFunction<GraphBuilder, List<Value>, Value> body, Tensor... inputs) {
        try (TestFunction function = new TestFunction(false, body)) {
            return function.run(inputs);
        }
    }

    float[] run(Tensor... inputs) {
        Outcome outcome = executor.run(List.of(inputs), 2, () -> false);
        assertThat(outcome).isInstanceOf(Outcome.Completed.class);
        return ((Outcome.Completed) outcome).results().values()[0].toFloatArray();
    }

    static Value toWeight(GraphBuilder graph, Tensor tensor) {
        return Value.of(graph.weights().store(tensor, () -> tensor));
    }

    static Tensor createRandom(Random random, long... shape) {
        float[] values = new float[(int) Arrays.stream(shape).reduce(1, (left, right) -> left * right)];
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) random.nextGaussian();
        }
        return Tensor.of(values, shape);
    }

    static double[] multiply(double[] left, double[] right, int depth) {
        int columnCount = right.length / depth;
        double[] product = new double[left.length / depth * columnCount];
        for (int i = 0; i < left.length; i++) {
            for (int column = 0; column < columnCount; column++) {
                product[i / depth * columnCount + column] += left[i] * right[i % depth * columnCount + column];
            }
        }
        return product;
    }

    /** Values that are not finite must be equal. The others may differ by {@code tolerance} of the largest. */
    static void assertClose(String label, float[] actual, double[] expected, double tolerance) {
        assertThat(actual.length).as(label).isEqualTo(expected.length);
        double limit = tolerance
                * Arrays.stream(expected)
                        .filter(Double::isFinite)
                        .map(Math::abs)
                        .max()
                        .orElse(0);
        for (int i = 0; i < actual.length; i++) {
            if (Double.isFinite(expected[i])
                    ? !(Math.abs(actual[i] - expected[i]) <= limit)
                    : Double.compare(actual[i], expected[i]) != 0) {
                throw new AssertionError(label + ": element " + i + " is " + actual[i] + ", expected " + expected[i]);
            }
        }
    }

    @Override
    public void close() {
        executor.close();
        weights.close();
    }
}
