package dev.tenon.integration.serving;

import static dev.tenon.integration.serving.Fixtures.burst;
import static dev.tenon.integration.serving.Fixtures.filled;
import static dev.tenon.integration.serving.Fixtures.row;
import static dev.tenon.integration.serving.Fixtures.untilJoined;
import static dev.tenon.integration.serving.Fixtures.x;
import static dev.tenon.testing.TensorAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.serving.BatchOptions;
import dev.tenon.serving.Batcher;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No request ever gets a result that another request had a part in. */
class RowCheckTest extends OnRowsModel {
    @ParameterizedTest
    @CsvSource({
        "softmax, Softmax|Transpose|aten::softmax",
        "centered, Mean|aten::mean",
        "slightly_mixed, Mean|aten::mean",
        "flipped, ReverseV2|aten::flip",
        "flipped_if_large, Max|aten::max",
        "running_sum, Cumsum|aten::cumsum",
        "ranks, TopKV2|aten::argsort",
        "first_row, StridedSlice|aten::slice",
        "gram, MatMul|aten::matmul",
        "batch_size, Cast|aten::add",
        "transposed, first axis"
    })
    void aFunctionThatMixesRowsRunsUnbatched(String function, String operator) {
        try (Batcher batcher = Batcher.open(model.function(function))) {
            var results = burst(batcher, 60, i -> x(i % 7 == 6 ? 1e7f : i));

            for (int i = 0; i < results.size(); i++) {
                assertClose(results.get(i).join().single(), computeAlone(function, i % 7 == 6 ? 1e7f : i), 1e-6, 0);
            }
            assertThat(batcher.stats().batches()).isEqualTo(60);
            assertThat(batcher.stats().unbatchedReason()).contains("'output'").containsPattern(operator);
        }
    }

    @Test
    void theCallerCanAssertThatRowsAreIndependent() {
        try (Batcher batcher =
                Batcher.open(model.function("noisy"), BatchOptions.defaults().withRowCheck(false))) {
            untilJoined(batcher, 200, () -> {
                var results = burst(batcher, 30, i -> x(2 * i));
                for (int i = 0; i < 30; i++) {
                    assertClose(results.get(i).join().single(), row(2 * i + 0.5f), 0, 0.5);
                }
            });
            assertThat(batcher.stats().unbatchedReason()).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"softmax_global_max.pt", "dynamic_int8.pt"})
    void anOutlierChangesNoOtherResult(String file) {
        Random random = new Random(1);
        List<Map<String, Tensor>> requests = IntStream.range(0, 320)
                .mapToObj(i -> {
                    float[] features = new float[16];
                    IntStream.range(0, 16).forEach(j -> features[j] = i % 16 == 0 ? 1000 : random.nextFloat());
                    return Map.of("x", Tensor.of(features, 1, 16));
                })
                .toList();
        try (Model mixing = Model.load(Fixtures.TORCH.path(file));
                Batcher batcher = Batcher.open(mixing.defaultFunction())) {
            var results = burst(batcher, requests.size(), requests::get);

            for (int i = 0; i < requests.size(); i++) {
                assertThat(results.get(i).join()).isEqualTo(mixing.run(requests.get(i)));
            }
            assertThat(batcher.stats().unbatchedReason()).containsPattern("aten::max|quantized::linear_dynamic");
        }
    }

    @Test
    void ordinaryLayersAreProvedIndependent() {
        List<CorpusCase> subjects = fixtures == Fixtures.TENSORFLOW
                ? Stream.of("digits_mlp", "cnn_batchnorm", "lstm", "ranking", "transformer_encoder")
                        .map(Corpus::tensorflow)
                        .toList()
                : Stream.of(
                                "digits_mlp",
                                "cnn_train_mode",
                                "export_mlp",
                                "export_keywords",
                                "export_transformer",
                                "transformer_encoder")
                        .map(Corpus::torch)
                        .toList();
        for (CorpusCase subject : subjects) {
            for (boolean rewrites : new boolean[] {true, false}) {
                try (Model proved = subject.load(LoadOptions.defaults().withRewrites(rewrites))) {
                    Map<String, Tensor> inputs = subject.firstCall().inputs();
                    Set<String> batched = new HashSet<>(inputs.keySet());
                    batched.removeIf(name -> inputs.get(name).rank() == 0);
                    assertThat(subject.firstCall().function(proved).findBatchObstacles(inputs, batched))
                            .as("%s", subject)
                            .isEmpty();
                }
            }
        }
    }

    @Test
    void aFunctionThatChangesStateOrHasFixedShapesIsRefusedAtOnce() {
        boolean tensorflow = fixtures == Fixtures.TENSORFLOW;
        assertRefused(tensorflow ? Corpus.tensorflow("counter") : Corpus.torch("counter"), "changes the model's state");
        assertRefused(tensorflow ? Corpus.tensorflow("slow_loop") : Corpus.torch("export_cnn"), "dynamic batch size");
    }

    private static void assertRefused(CorpusCase subject, String reason) {
        try (Model refused = subject.load()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Batcher.open(subject.firstCall().function(refused)))
                    .withMessageContainingAll("cannot be batched", reason);
        }
    }

    /** What each function gives for the single row {@code value}. */
    private static Tensor computeAlone(String function, float value) {
        return switch (function) {
            case "softmax", "batch_size" -> row(1);
            case "centered" -> row(0);
            case "ranks" -> Tensor.of(new int[4], 1, 4);
            case "gram" -> filled(4 * value * value, 1, 1);
            case "slightly_mixed" -> row(value * 1.001f);
            case "transposed" -> filled(value, 4, 1);
            default -> row(value);
        };
    }
}
