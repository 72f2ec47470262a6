package dev.tenon.tensorflow.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.Tolerance;
import dev.tenon.executor.Executor;
import dev.tenon.pass.PassPipeline;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.flat.Attrs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;

class HalfPrecisionTest {
    private static final String PASS = "half-precision layers in float32";

    private final Random random = new Random(1);

    private Tensor createRandom(double deviation, int rowCount, int columnCount) {
        return Tensor.of(
                        random.doubles((long) rowCount * columnCount, -deviation, deviation)
                                .toArray(),
                        rowCount,
                        columnCount)
                .cast(DType.FLOAT32);
    }

    private static String addCast(GraphBuilder graph, String input, AttrValue source, AttrValue target) {
        return graph.addNode("Cast", Map.of("SrcT", source, "DstT", target), input);
    }

    @AfterEach
    void enablePasses() {
        System.clearProperty(PassPipeline.DISABLED_PROPERTY);
    }

    /** Two layers with a float32 section between them, as in Keras's mixed precision. */
    @ParameterizedTest
    @CsvSource({"FLOAT16, 256, true", "BFLOAT16, 256, true", "FLOAT16, 256, false", "FLOAT16, 16, true"})
    void largeLayersAreWidenedAndOutputsKeepTheirDtypes(
            DType dtype, int width, boolean usesExecutor, @TempDir Path directory) throws IOException {
        AttrValue half = Attrs.of(DataType.forNumber(DataTypes.code(dtype)));
        Map<String, AttrValue> inHalf = Map.of("T", half);
        GraphBuilder graph = new GraphBuilder();
        String input = graph.addPlaceholder(GraphBuilder.FLOAT, List.of(-1L, (long) width));
        String rounded = addCast(graph, input, GraphBuilder.FLOAT, half);
        String hidden = graph.addNode(
                "MatMul",
                inHalf,
                rounded,
                graph.addConstant(createRandom(0.1, width, width).cast(dtype)));
        String normalized =
                graph.addOp("Softmax", addCast(graph, graph.addNode("Tanh", inHalf, hidden), half, GraphBuilder.FLOAT));
        String weight = addCast(graph, graph.addConstant(createRandom(1, width, width)), GraphBuilder.FLOAT, half);
        String output = graph.addNode("MatMul", inHalf, addCast(graph, normalized, GraphBuilder.FLOAT, half), weight);
        graph.addNode("Sin", inHalf, output);
        String apart = graph.addNode("Square", inHalf, graph.addNode("Square", inHalf, rounded));
        Path file = Files.write(directory.resolve("graph.pb"), graph.build().toByteArray());
        Map<String, Tensor> inputs = Map.of(input, createRandom(1, 3, width));
        System.setProperty(PassPipeline.DISABLED_PROPERTY, usesExecutor ? "" : Executor.PASS_NAME);

        try (Model saved = Model.load(file, LoadOptions.defaults().withRewrites(false));
                Model model = Model.load(file)) {
            Outputs expected = saved.run(inputs);
            Outputs actual = model.run(inputs);
            assertThat(model.defaultFunction().plan().rewrites().contains(PASS + ": 2"))
                    .isEqualTo(width == 256);
            assertThat(expected.names())
                    .hasSize(2)
                    .allSatisfy(
                            name -> assertThat(Tolerance.REDUCED_PRECISION.holds(expected.get(name), actual.get(name)))
                                    .isTrue());
            assertThat(actual.get(apart)).isEqualTo(expected.get(apart));
        }
    }
}
