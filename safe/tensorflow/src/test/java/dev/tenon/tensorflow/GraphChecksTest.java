package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each of these inputs fits its signature, and would end the process if it reached the kernel. */
class GraphChecksTest {
    private static CorpusCase named(String name) {
        return CorpusCase.read(Corpus.path("tensorflow_graphs/" + name));
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments("open_rank", "image", zeros(4, 4, 3), "Conv2D: Shape must be rank 4 but is rank 3"),
                arguments("open_placeholder", "image", zeros(4, 3), "Conv2D: Shape must be rank 4 but is rank 2"),
                arguments("open_placeholder", "image", zeros(4, 4, 1, 3), "MaxPool: Negative dimension size"),
                arguments("open_sizes", "image", zeros(4, 4, 2, 3), "MaxPool: Negative dimension size"),
                arguments("open_signal", "signal", zeros(1), "RFFT: each value in 'fft_length' must be at least 1"),
                arguments("instance_norm", "image", zeros(0, 4, 4, 3), "an instance norm can't take the empty shape"),
                arguments(
                        "given_splits",
                        "splits",
                        Tensor.of(new long[] {0, 1, -2}),
                        "RaggedTensorToTensor: splits must start at 0"),
                arguments(
                        "given_splits",
                        "splits",
                        Tensor.of(new long[] {0, 1_000_000}),
                        "RaggedTensorToTensor: splits must start at 0, never fall and end by 4"));
    }

    private static Tensor zeros(long... shape) {
        return Tensor.zeros(DType.FLOAT32, shape);
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void isRefusedAndTheNextCallWorks(String name, String input, Tensor wrong, String cause) {
        CorpusCase subject = named(name);
        Map<String, Tensor> inputs = subject.firstCall().inputs();
        inputs.put(input, wrong);
        LoadOptions defaults = LoadOptions.defaults();

        for (LoadOptions options : List.of(defaults, defaults.withRewrites(false), Tuned.on(subject))) {
            try (Model model = subject.load(options)) {
                assertThatThrownBy(() -> model.run(inputs))
                        .isInstanceOf(TenonException.class)
                        .hasMessageContaining("': " + cause);
                subject.firstCall().assertMatches(subject.firstCall().run(model));
            }
        }
    }

    @Test
    void theChecksAreNoPartOfTheSummary() {
        try (Model model = named("open_placeholder").load()) {
            assertThat(model.summary().operations())
                    .containsOnlyKeys("Placeholder", "Const", "Mul", "Conv2D", "BiasAdd", "MaxPool", "Identity")
                    .containsEntry("Identity", 1);
        }
    }
}
