package dev.tenon.tensorflow.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.Tolerance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledIf("dev.tenon.executor.Executor#isSupported")
class ReleasedWeightsTest {
    private static final int SIZE = 256;

    /** An empty input is left to TensorFlow, after the first call has packed the weight and released its original. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theFallbackReadsTheValues(boolean tuned, @TempDir Path directory) throws IOException {
        Random random = new Random(1);
        float[] weights = new float[SIZE * SIZE];
        for (int i = 0; i < weights.length; i++) {
            weights[i] = random.nextFloat();
        }
        GraphBuilder graph = new GraphBuilder();
        String first = graph.addPlaceholder(GraphBuilder.FLOAT, List.of(-1L, (long) SIZE));
        String second = graph.addPlaceholder(GraphBuilder.FLOAT, List.of(-1L, (long) SIZE));
        String rows = graph.addConcat(GraphBuilder.FLOAT, 0, List.of(first, second));
        graph.addOp("MatMul", rows, graph.addConstant(Tensor.of(weights, SIZE, SIZE)));
        Path file = Files.write(directory.resolve("graph.pb"), graph.build().toByteArray());
        float[] identity = new float[SIZE * SIZE];
        for (int i = 0; i < SIZE; i++) {
            identity[i * SIZE + i] = 1;
        }
        Tensor input = Tensor.of(identity, SIZE, SIZE);
        Map<String, Tensor> halves = Map.of(first, input.slice(0, SIZE / 2), second, input.slice(SIZE / 2, SIZE));
        Map<String, Tensor> withEmpty = Map.of(first, input, second, input.slice(0, 0));
        LoadOptions options = LoadOptions.defaults().withTuningBudget(Duration.ofMillis(100));

        try (Model model = Model.load(file, tuned ? options.withSample(halves) : options)) {
            assertThat(tuned || model.defaultFunction().plan().name().equals("prepared"))
                    .isTrue();
            for (Map<String, Tensor> inputs : List.of(halves, withEmpty, halves)) {
                assertThat(Tolerance.ROUNDING.holds(
                                Tensor.of(weights, SIZE, SIZE),
                                model.run(inputs).single()))
                        .isTrue();
            }
        }
    }
}
