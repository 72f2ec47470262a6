package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TorchScriptStateTest {
    @ParameterizedTest
    @CsvSource({
        "scripted/state_in_weights, decay",
        "scripted/state_shared, forward",
        "scripted/state_in_containers, forward reset",
        "scripted/state_in_statistics, forward",
        "scripted/state_in_constant, forward",
        "torch/counter, forward",
        "scripted/no_state, ''",
        "scripted/hidden_loops, ''",
        "scripted/picked_modules, ''",
        "scripted/nested_encoder, ''",
        "scripted/quantized, ''",
        "scripted/gru, ''",
        "torch/cnn_train_mode, ''",
        "torch/mutates_input, ''",
        "torch/lstm, ''"
    })
    void findsTheMethodsThatChangeState(String directory, String expected) {
        for (boolean rewrites : List.of(true, false)) {
            try (Model model = CorpusCase.read(Corpus.path(directory))
                    .load(LoadOptions.defaults().withRewrites(rewrites))) {
                Stream<String> changing = model.functions().stream()
                        .filter(ModelFunction::changesState)
                        .map(ModelFunction::name);

                assertThat(String.join(" ", changing.sorted().toList())).isEqualTo(expected);
            }
        }
    }

    @Test
    void concurrentCallsEachSeeTheirOwnUpdate() {
        Map<String, Tensor> one = Map.of("amount", Tensor.of(new float[] {1, 1}));
        try (Model model = Corpus.torch("counter").load()) {
            List<Long> counts = Stream.generate(() -> model.runAsync(one)).limit(2000).toList().stream()
                    .map(CompletableFuture::join)
                    .peek(outputs -> assertThat(outputs.get("output.1").getFloat(0))
                            .isEqualTo(100f + outputs.get("output.0").getLong()))
                    .map(outputs -> outputs.get("output.0").getLong())
                    .sorted()
                    .toList();

            assertThat(counts).isEqualTo(LongStream.rangeClosed(1, 2000).boxed().toList());
        }
    }

    @Test
    void onlyTheWeightsThatNothingWritesArePrepacked() {
        try (Model model = Scripted.named("state_in_weights").load()) {
            assertThat(model.function("forward").plan().rewrites()).contains("prepacked linear layers: 1");
        }
    }
}
