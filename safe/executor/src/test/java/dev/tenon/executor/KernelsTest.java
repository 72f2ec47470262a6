package dev.tenon.executor;

import static dev.tenon.executor.TestFunction.assertClose;
import static dev.tenon.executor.TestFunction.createRandom;
import static dev.tenon.executor.TestFunction.evaluate;
import static dev.tenon.executor.TestFunction.multiply;
import static dev.tenon.executor.TestFunction.toWeight;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Tensor;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.Images;
import dev.tenon.executor.graph.Operator.Masking;
import dev.tenon.executor.graph.Products;
import dev.tenon.executor.graph.Reductions;
import dev.tenon.executor.graph.Value;
import dev.tenon.executor.graph.Window;
import dev.tenon.executor.kernel.Cpu;
import dev.tenon.pass.PassPipeline;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** Compares each kernel, at random sizes, with its definition in double precision. */
@EnabledIf("dev.tenon.executor.Executor#isSupported")
class KernelsTest {
    private static final double ROUNDING = 5e-6;

    private final Random random = new Random(1);

    @Test
    void functionsKeepTheirRelativePrecisionAndTheirSpecialValues() {
        Map<Operation, DoubleUnaryOperator> functions = Map.of(
                Operation.EXP, Math::exp,
                Operation.TANH, Math::tanh,
                Operation.SQRT, Math::sqrt,
                Operation.SIGMOID, x -> 1 / (1 + Math.exp(-x)),
                Operation.SILU, x -> x / (1 + Math.exp(-x)),
                Operation.ERF, x -> Math.abs(x) < 1e-4 ? x * 2 / Math.sqrt(Math.PI) : 1 - computeErfc(x),
                Operation.ERFC, KernelsTest::computeErfc,
                Operation.GELU, x -> x / 2 * computeErfc(-x / Math.sqrt(2)),
                Operation.GELU_TANH, x -> x / 2 * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x * x * x))));
        float[] inputs = {
            Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, 0, 1e-20f, 88.5f, 89, -87, -200, 1e30f, -1e30f
        };
        float[] values = Arrays.copyOf(inputs, 403);
        for (int i = inputs.length; i < values.length; i++) {
            values[i] = (float) (random.nextGaussian() * Math.pow(10, random.nextDouble(-3, 1)));
        }
        functions.forEach((operation, definition) -> {
            float[] actual =
                    evaluate((graph, x) -> graph.map(operation, x.getFirst()), Tensor.of(values, values.length));
            double slack = operation == Operation.GELU || operation == Operation.GELU_TANH ? 5e-7 : 1e-37;
            for (int i = 0; i < values.length; i++) {
                float expected = (float) definition.applyAsDouble(values[i]);
                boolean close = Float.isFinite(expected)
                        ? Math.abs(actual[i] - expected) <= 1e-5 * Math.abs(expected) + slack
                        : Float.compare(actual[i], expected) == 0;
                assertThat(close)
                        .as("%s(%s) is %s, expected %s", operation, values[i], actual[i], expected)
                        .isTrue();
            }
        });
    }

    @Test
    void extremesPassNaNFromEitherSide() {
        Tensor left = Tensor.of(new float[] {Float.NaN, 1, 2}, 3);
        Tensor right = Tensor.of(new float[] {1, Float.NaN, 3}, 3);
        assertThat(evaluate((graph, x) -> graph.map(Operation.MAXIMUM, x.get(0), x.get(1)), left, right))
                .containsExactly(Float.NaN, Float.NaN, 3);
        assertThat(evaluate((graph, x) -> graph.map(Operation.MINIMUM, x.get(0), Value.of(1.5)), left))
                .containsExactly(Float.NaN, 1, 1.5f);
    }

    @Test
    void linearLayersMatchTheDefinitionInFloat32AndInt8() {
        for (int trial = 0; trial < 40; trial++) {
            boolean int8 = trial % 2 == 1;
            int rowCount = 1 + random.nextInt(trial < 4 ? 500 : 20);
            int depth =
                    int8 ? 64 + 4 * random.nextInt(trial > 34 ? 1200 : 30) : 1 + random.nextInt(trial > 30 ? 2500 : 70);
            int columnCount = (int8 ? 32 : 1) + random.nextInt(140);
            Tensor input = createRandom(random, rowCount, depth);
            Tensor weight = createRandom(random, depth, columnCount);
            Tensor bias = createRandom(random, columnCount);
            double[] expected = multiply(input.toDoubleArray(), weight.toDoubleArray(), depth);
            double[] biases = bias.toDoubleArray();
            Arrays.setAll(expected, i -> expected[i] + biases[i % columnCount]);
            try (TestFunction function = new TestFunction(
                    int8,
                    (graph, x) -> graph.map(
                            Operation.ADD,
                            Products.multiply(graph, x.getFirst(), toWeight(graph, weight)),
                            toWeight(graph, bias)))) {
                assertClose("trial " + trial, function.run(input), expected, int8 ? 0.04 : ROUNDING);
                assertThat(function.executor.describeLatestPlan().contains("int8 linear layers: 1"))
                        .isEqualTo(int8);
            }
        }
    }

    @Test
    void int8SumsDoNotOverflowAndRowsStayIndependent() {
        int depth = 256;
        float[] weights = new float[depth * 32];
        Arrays.fill(weights, 1);
        float[] rows = new float[4 * depth];
        Arrays.fill(rows, 1, depth, 1);
        rows[depth] = Float.NaN;
        rows[2 * depth] = Float.POSITIVE_INFINITY;
        try (TestFunction function = new TestFunction(
                true,
                (graph, x) -> Products.multiply(graph, x.getFirst(), toWeight(graph, Tensor.of(weights, depth, 32))))) {
            double[] expected = IntStream.range(0, 4 * 32)
                    .mapToDouble(i -> i < 32 ? depth - 1 : i < 96 ? Double.NaN : 0)
                    .toArray();
            assertClose("sums", function.run(Tensor.of(rows, 4, depth)), expected, ROUNDING);
        }
    }

    @Test
    void convolutionsMatchTheDefinition() {
        for (int trial = 0; trial < 60; trial++) {
            int groupCount = trial % 3 == 0 ? 1 : 1 + random.nextInt(trial % 3 == 1 ? 70 : 4);
            int depth = trial % 3 == 1 ? 1 : 1 + random.nextInt(20);
            int channelCount = groupCount * (trial % 3 == 1 ? 1 : 1 + random.nextInt(70));
            Tensor image = createRandom(
                    random,
                    1 + random.nextInt(2),
                    9 + random.nextInt(8),
                    9 + random.nextInt(8),
                    (long) groupCount * depth);
            Window height = createWindow((int) image.shape()[1]);
            Window width = createWindow((int) image.shape()[2]);
            checkConvolution(
                    "trial " + trial,
                    image,
                    createRandom(random, channelCount, height.kernelSize(), width.kernelSize(), depth),
                    height,
                    width);
        }
    }

    @Test
    void winogradConvolutionsMatchTheDefinitionAndKeepNaNAndOutliersInTheirWindows() {
        int[][] cases = {{1, 41, 45, 48, 40, 1}, {2, 14, 13, 64, 130, 1}, {1, 8, 8, 200, 96, 1}, {3, 22, 30, 65, 70, 0}
        };
        for (int[] sizes : cases) {
            Tensor image = createRandom(random, sizes[0], sizes[1], sizes[2], sizes[3]);
            Tensor weight = createRandom(random, sizes[4], 3, 3, sizes[3]);
            Window height = Window.of(sizes[1], 3, 1, 1, sizes[5], sizes[5]);
            Window width = Window.of(sizes[2], 3, 1, 1, sizes[5], sizes[5]);
            assertThat(checkConvolution(Arrays.toString(sizes), image, weight, height, width))
                    .contains(Cpu.LANE_COUNT == 8 ? "Winograd" : "");
        }
        for (float special : new float[] {Float.NaN, Float.POSITIVE_INFINITY, 1e9f}) {
            float[] values = createRandom(random, 16, 16, 64).toFloatArray();
            values[(5 * 16 + 5) * 64] = special;
            Tensor weight = createRandom(random, 64, 3, 3, 64);
            Window window = Window.of(16, 3, 1, 1, 1, 1);
            float[] actual = evaluate(
                    (graph, x) -> Images.convolve(graph, x.getFirst(), toWeight(graph, weight), window, window, 1),
                    Tensor.of(values, 1, 16, 16, 64));
            double[] expected = convolve(Tensor.of(values, 1, 16, 16, 64), weight, window, window);
            // Pixel (7, 7) is in the tile of pixel (5, 5), but outside its reach.
            int start = (7 * 16 + 7) * 64;
            assertClose(
                    "beside " + special,
                    Arrays.copyOfRange(actual, start, start + 64),
                    Arrays.copyOfRange(expected, start, start + 64),
                    ROUNDING);
        }
    }

    @Test
    void winogradCanBeSwitchedOff() {
        Window window = Window.of(16, 3, 1, 1, 1, 1);
        Tensor image = createRandom(random, 1, 16, 16, 96);
        Tensor weight = createRandom(random, 96, 3, 3, 96);
        assertThat(checkConvolution("with", image, weight, window, window)).contains("Winograd");
        System.setProperty(PassPipeline.DISABLED_PROPERTY, "Winograd convolutions");
        try {
            assertThat(checkConvolution("without", image, weight, window, window))
                    .doesNotContain("Winograd");
        } finally {
            System.clearProperty(PassPipeline.DISABLED_PROPERTY);
        }
    }

    @Test
    void maxPoolingPassesNaN() {
        float[] values = createRandom(random, 4, 19).toFloatArray();
        values[3] = Float.NaN;
        Window window = Window.of(2, 2, 2, 1, 0, 0);
        double[] expected = IntStream.range(0, 19)
                .mapToDouble(
                        i -> Math.max(Math.max(values[i], values[19 + i]), Math.max(values[38 + i], values[57 + i])))
                .toArray();
        assertClose(
                "maxima",
                evaluate(
                        (graph, x) -> Images.poolMaximum(graph, x.getFirst(), window, window),
                        Tensor.of(values, 1, 2, 2, 19)),
                expected,
                0);
    }

    @Test
    void normalizationKeepsItsPrecisionBesideALargeOffset() {
        for (int width : new int[] {2, 7, 33, 384}) {
            float[] values = createRandom(random, 70, width).toFloatArray();
            double[] expected = new double[values.length];
            for (int start = 0; start < values.length; start += width) {
                for (int i = start; i < start + width; i++) {
                    values[i] += 20;
                    expected[i] = values[i];
                }
                double mean =
                        Arrays.stream(expected, start, start + width).average().orElseThrow();
                double variance = Arrays.stream(expected, start, start + width)
                        .map(x -> (x - mean) * (x - mean))
                        .average()
                        .orElseThrow();
                for (int i = start; i < start + width; i++) {
                    expected[i] = (expected[i] - mean) / Math.sqrt(variance + 0.25);
                }
            }
            assertClose(
                    "width " + width,
                    evaluate(
                            (graph, x) -> Reductions.normalize(graph, x.getFirst(), Reductions.selectAxes(1, 2), 0.25f),
                            Tensor.of(values, 70, width)),
                    expected,
                    ROUNDING);
        }
    }

    @Test
    void attentionMatchesTheDefinition() {
        for (int trial = 0; trial < 12; trial++) {
            int queryCount = 1 + random.nextInt(110);
            int keyCount = 1 + random.nextInt(110);
            int depth = 1 + random.nextInt(70);
            Tensor queries = createRandom(random, queryCount, depth);
            Tensor keys = createRandom(random, depth, keyCount);
            Tensor values = createRandom(random, keyCount, 1 + random.nextInt(70));
            Tensor mask = createRandom(random, queryCount, keyCount);
            double[] scores = multiply(queries.toDoubleArray(), keys.toDoubleArray(), depth);
            double[] shifts = mask.toDoubleArray();
            double[] powers = IntStream.range(0, scores.length)
                    .mapToDouble(i -> Math.exp(scores[i] / 4 + shifts[i]))
                    .toArray();
            Arrays.setAll(
                    scores,
                    i -> powers[i]
                            / Arrays.stream(powers, i - i % keyCount, i - i % keyCount + keyCount)
                                    .sum());
            float[] actual = evaluate(
                    (graph, x) -> Products.attend(
                            graph,
                            x.get(0),
                            graph.transpose(x.get(1), 0, 1),
                            x.get(2),
                            x.get(3),
                            0.25f,
                            new Masking.Additive(true)),
                    queries,
                    keys,
                    values,
                    mask);
            assertClose("trial " + trial, actual, multiply(scores, values.toDoubleArray(), keyCount), ROUNDING);
        }
    }

    private Window createWindow(int inputSize) {
        int kernelSize = 1 + random.nextInt(4);
        return Window.of(
                inputSize,
                kernelSize,
                1 + random.nextInt(3),
                1 + random.nextInt(2),
                random.nextInt(kernelSize),
                random.nextInt(kernelSize));
    }

    /** Returns the plan's rewrites. */
    private static String checkConvolution(String label, Tensor image, Tensor weight, Window height, Window width) {
        int groupCount = (int) (image.shape()[3] / weight.shape()[3]);
        try (TestFunction function = new TestFunction(
                false,
                (graph, x) -> graph.map(
                        Operation.NEGATE,
                        Images.convolve(graph, x.getFirst(), toWeight(graph, weight), height, width, groupCount)))) {
            assertClose(
                    label,
                    function.run(image),
                    Arrays.stream(convolve(image, weight, height, width))
                            .map(x -> -x)
                            .toArray(),
                    ROUNDING);
            return function.executor.describeLatestPlan().toString();
        }
    }

    private static double[] convolve(Tensor image, Tensor weight, Window height, Window width) {
        int[] shape = Arrays.stream(image.shape()).mapToInt(Math::toIntExact).toArray();
        int channelCount = (int) weight.shape()[0];
        int depth = (int) weight.shape()[3];
        int tapCount = height.kernelSize() * width.kernelSize();
        double[] pixels = image.toDoubleArray();
        double[] filters = weight.toDoubleArray();
        double[] result = new double[shape[0] * height.outputSize() * width.outputSize() * channelCount];
        for (int i = 0; i < result.length; i++) {
            int channel = i % channelCount;
            int line = i / channelCount / width.outputSize();
            for (int tap = 0; tap < tapCount; tap++) {
                int y = line % height.outputSize() * height.stride()
                        - height.paddingBefore()
                        + tap / width.kernelSize() * height.dilation();
                int x = i / channelCount % width.outputSize() * width.stride()
                        - width.paddingBefore()
                        + tap % width.kernelSize() * width.dilation();
                int start = ((line / height.outputSize() * shape[1] + y) * shape[2] + x) * shape[3]
                        + channel / (channelCount * depth / shape[3]) * depth;
                for (int k = 0; k < depth && y >= 0 && y < shape[1] && x >= 0 && x < shape[2]; k++) {
                    result[i] += pixels[start + k] * filters[(channel * tapCount + tap) * depth + k];
                }
            }
        }
        return result;
    }

    /** Simpson's rule on the definition. */
    private static double computeErfc(double x) {
        if (x < 0) {
            return 2 - computeErfc(-x);
        }
        int stepCount = 4000;
        double step = 6.0 / stepCount;
        double sum = 0;
        for (int i = 0; i <= stepCount; i++) {
            sum += (i % stepCount == 0 ? 1 : 2 + i % 2 * 2) * Math.exp(-(x + i * step) * (x + i * step));
        }
        return sum * step / 3 * 2 / Math.sqrt(Math.PI);
    }
}
