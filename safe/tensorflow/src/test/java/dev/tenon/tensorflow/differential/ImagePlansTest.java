package dev.tenon.tensorflow.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.Tolerance;
import dev.tenon.tensorflow.internal.flat.Attrs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tensorflow.proto.AttrValue;

/** Compares the executor with TensorFlow on graphs whose images may have any size. */
@EnabledIf("dev.tenon.executor.Executor#isSupported")
class ImagePlansTest {
    private static final int CHANNEL_COUNT = 3;

    private final Random random = new Random(1);
    private final GraphBuilder graph = new GraphBuilder();
    private final String inputName =
            graph.addPlaceholder(GraphBuilder.FLOAT, List.of(-1L, -1L, -1L, (long) CHANNEL_COUNT));

    @TempDir
    private Path directory;

    @ParameterizedTest
    @CsvSource({
        "ResizeBilinear, false, false",
        "ResizeBilinear, true, false",
        "ResizeBilinear, false, true",
        "ResizeNearestNeighbor, false, false",
        "ResizeNearestNeighbor, true, false",
        "ResizeNearestNeighbor, false, true"
    })
    void resizingMatches(String op, boolean alignsCorners, boolean centersPixels) throws IOException {
        Map<String, AttrValue> attributes = Map.of(
                "T", GraphBuilder.FLOAT,
                "align_corners", Attrs.of(alignsCorners),
                "half_pixel_centers", Attrs.of(centersPixels));
        Path file = write(image -> graph.addNode(op, attributes, image, graph.addInts(7, 10)));
        assertMatches(file, new long[][] {{7, 10}, {7, 4}, {1, 1}, {3, 5}, {20, 13}, {14, 20}});
    }

    @Test
    void aDilatedConvolutionMatches() throws IOException {
        Path file = write(image -> {
            String blocks = graph.addInts(2, 3);
            String split =
                    graph.addOp("SpaceToBatchND", image, blocks, graph.addConstant(Tensor.of(new int[][] {{1, 2}, {3, 1}
                    })));
            return graph.addOp("BatchToSpaceND", convolve(split), blocks, graph.addConstant(Tensor.of(new int[][] {
                {0, 1}, {2, 0}
            })));
        });
        assertMatches(file, new long[][] {{5, 5}, {9, 14}});
    }

    @Test
    void aTransposedConvolutionMatches() throws IOException {
        Path file = write(image -> graph.addNode(
                "Conv2DBackpropInput",
                createWindowAttributes(2, "SAME"),
                graph.addInts(2, 8, 6, 5),
                graph.addConstant(createRandom(2, 2, 5, CHANNEL_COUNT)),
                image));
        assertMatches(file, new long[][] {{4, 3}});
    }

    @Test
    void poolingMatchesAndAnImageSmallerThanItsWindowIsAnError() throws IOException {
        Map<String, AttrValue> attributes = new HashMap<>(createWindowAttributes(2, "VALID"));
        attributes.put("ksize", Attrs.ints(List.of(1L, 5L, 5L, 1L)));
        Path file = write(image -> graph.addNode("MaxPool", attributes, image));
        assertMatches(file, new long[][] {{5, 5}, {9, 12}});
        try (Model model = Model.load(file)) {
            assertThatExceptionOfType(TenonException.class).isThrownBy(() -> model.run(createInputs(1, 1)));
        }
    }

    /** Writes a graph that applies a convolution and then {@code body}. */
    private Path write(UnaryOperator<String> body) throws IOException {
        body.apply(convolve(inputName));
        return Files.write(directory.resolve("graph.pb"), graph.build().toByteArray());
    }

    private String convolve(String image) {
        String filter = graph.addConstant(createRandom(3, 3, CHANNEL_COUNT, CHANNEL_COUNT));
        return graph.addNode("Conv2D", createWindowAttributes(1, "SAME"), image, filter);
    }

    private static Map<String, AttrValue> createWindowAttributes(long stride, String padding) {
        return Map.of(
                "T", GraphBuilder.FLOAT,
                "strides", Attrs.ints(List.of(1L, stride, stride, 1L)),
                "padding", Attrs.of(padding));
    }

    private void assertMatches(Path file, long[][] imageSizes) {
        try (Model saved = Model.load(file, LoadOptions.defaults().withRewrites(false));
                Model prepared = Model.load(file)) {
            for (long[] size : imageSizes) {
                Map<String, Tensor> input = createInputs(size[0], size[1]);
                Tensor actual = prepared.run(input).single();
                assertThat(prepared.defaultFunction().plan().rewrites().toString())
                        .contains("prepared plans")
                        .doesNotContain("no prepared plan");
                assertThat(Tolerance.ROUNDING.holds(saved.run(input).single(), actual))
                        .as("images of %s", Arrays.toString(size))
                        .isTrue();
            }
        }
    }

    private Map<String, Tensor> createInputs(long height, long width) {
        return Map.of(inputName, createRandom(2, height, width, CHANNEL_COUNT));
    }

    private Tensor createRandom(long... shape) {
        float[] values = new float[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat();
        }
        return Tensor.of(values, shape);
    }
}
