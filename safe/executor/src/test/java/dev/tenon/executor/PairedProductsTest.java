package dev.tenon.executor;

import static dev.tenon.executor.TestFunction.assertClose;
import static dev.tenon.executor.TestFunction.createRandom;
import static dev.tenon.executor.TestFunction.multiply;
import static dev.tenon.executor.TestFunction.toWeight;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Tensor;
import dev.tenon.executor.graph.Products;
import dev.tenon.executor.kernel.Cpu;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares layers that are large enough for paired products with the definition, each row on its own scale. */
@EnabledIf("dev.tenon.executor.Executor#isSupported")
class PairedProductsTest {
    private static final double ROUNDING = 5e-6;
    private static final int SIZE = 512;

    private final Random random = new Random(1);

    @Test
    void rowsOfAnyMagnitudeAndSignMatchTheDefinition() {
        for (int trial = 0; trial < 6; trial++) {
            int rowCount = 24 + random.nextInt(trial == 0 ? 200 : 12);
            int depth = SIZE + 8 * random.nextInt(trial > 3 ? 400 : 10);
            double weightScale = Math.pow(10, random.nextDouble(-5, 3));
            double[] scales = random.doubles(rowCount, -20, 20).toArray();
            Tensor input = create(rowCount, depth, i -> {
                double value = random.nextGaussian() * Math.pow(10, scales[i / depth]);
                return i / depth % 2 == 0 ? value : Math.abs(value);
            });
            Tensor weight = create(depth, SIZE + 64 * random.nextInt(2), _ -> random.nextGaussian() * weightScale);
            checkRows(input, weight, true);
        }
    }

    @Test
    void aRowWithAnOutlierOrASpecialValueIsExactAndLeavesTheOthersUnchanged() {
        Tensor weight = create(SIZE, SIZE, i -> i == 0 ? 0 : random.nextGaussian());
        Tensor ordinary = createRandom(random, 30, SIZE);
        float[] values = ordinary.toFloatArray();
        values[0] = 1e12f;
        values[2 * SIZE - 1] = Float.NaN;
        values[2 * SIZE] = Float.POSITIVE_INFINITY;
        Arrays.fill(values, 3 * SIZE, 4 * SIZE, 0);
        Tensor input = Tensor.of(values, 30, SIZE);

        float[] actual = checkRows(input, weight, true);

        double withoutOutlier = multiply(input.toDoubleArray(), weight.toDoubleArray(), SIZE)[0];
        assertClose(
                "the column that ignores the outlier", new float[] {actual[0]}, new double[] {withoutOutlier}, 1e-4);
        assertThat(checkRows(ordinary, weight, true)).endsWith(Arrays.copyOfRange(actual, 4 * SIZE, actual.length));
    }

    @Test
    void weightsThatAreSparseOrUnevenKeepThePlainProduct() {
        List<IntToDoubleFunction> factors = List.of(
                i -> i / SIZE == i % SIZE ? 1 : 0,
                i -> i / SIZE == 7 ? 1e-6 : 1,
                i -> i % SIZE == 7 ? 1e-6 : 1,
                i -> i % SIZE == 7 ? 0 : 1,
                i -> i == 7 ? Double.NaN : 1);
        Tensor input = create(24, SIZE, i -> random.nextGaussian() * (i % SIZE == 7 ? 1e6 : 1));
        for (IntToDoubleFunction factor : factors) {
            checkRows(input, create(SIZE, SIZE, i -> random.nextGaussian() * factor.applyAsDouble(i)), false);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void layersThatShareTheirInputGiveWhatEachGivesAlone(boolean int8) {
        Tensor input = createRandom(random, 30, SIZE);
        List<Tensor> weights = DoubleStream.of(1, 1, 1000, 1)
                .mapToObj(scale -> create(SIZE, SIZE, _ -> random.nextGaussian() * scale))
                .toList();
        try (TestFunction function = new TestFunction(
                int8,
                (graph, x) -> graph.concatenate(
                        weights.stream()
                                .map(weight -> Products.multiply(graph, x.getFirst(), toWeight(graph, weight)))
                                .toList(),
                        0))) {
            float[] actual = function.run(input);
            for (int i = 0; i < weights.size(); i++) {
                assertClose(
                        "layer " + i,
                        Arrays.copyOfRange(actual, i * 30 * SIZE, (i + 1) * 30 * SIZE),
                        multiply(input.toDoubleArray(), weights.get(i).toDoubleArray(), SIZE),
                        int8 ? 0.04 : ROUNDING);
            }
        }
    }

    private static float[] checkRows(Tensor input, Tensor weight, boolean expectsPairs) {
        int columnCount = (int) weight.dim(1);
        double[] expected = multiply(input.toDoubleArray(), weight.toDoubleArray(), (int) weight.dim(0));
        try (TestFunction function = new TestFunction(
                false, (graph, x) -> Products.multiply(graph, x.getFirst(), toWeight(graph, weight)))) {
            float[] actual = function.run(input);
            assertThat(function.executor.describeLatestPlan().contains("paired products: 1"))
                    .isEqualTo(expectsPairs && Cpu.hasSeparateAdders());
            for (int start = 0; start < actual.length; start += columnCount) {
                assertClose(
                        "row " + start / columnCount,
                        Arrays.copyOfRange(actual, start, start + columnCount),
                        Arrays.copyOfRange(expected, start, start + columnCount),
                        ROUNDING);
            }
            return actual;
        }
    }

    private static Tensor create(int rowCount, int columnCount, IntToDoubleFunction generator) {
        float[] values = new float[rowCount * columnCount];
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) generator.applyAsDouble(i);
        }
        return Tensor.of(values, rowCount, columnCount);
    }
}
