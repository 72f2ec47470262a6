package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class RunningModelsTest {
    private final CorpusCase digits = Corpus.tensorflow("digits_mlp");

    @Test
    void everyFormatIsAsAccurateAsInPython() throws IOException {
        for (String name : Digits.MODELS) {
            Path file = Corpus.path(name);
            double expected =
                    CorpusCase.read(file.getParent()).json().get("accuracy").getAsDouble();

            assertThat(Digits.accuracy(file)).as(name).isCloseTo(expected, within(1e-9));
        }
    }

    @Test
    void classifiesOneImage() {
        float[] pixels = digits.firstCall().inputs().get("pixels").slice(0, 1).toFloatArray();
        float[] expected =
                digits.firstCall().expected().get("output_0").slice(0, 1).toFloatArray();

        assertThat(RunningModels.classify(digits.model(), pixels)).containsExactly(expected, within(1e-5f));
    }

    @Test
    void callsAFunctionByName() {
        CorpusCase subject = Corpus.tensorflow("several_signatures");
        try (Model model = subject.load()) {
            subject.calls().get(1).assertMatches(RunningModels.byName(model));
            assertThat(model.function("embed").inputs()).hasToString("[ids: int64[?]]");
            assertThat(RunningModels.openModels()).isPositive();
        }
    }

    @Test
    void stopsAtADeadlineAndGoesOn() {
        CorpusCase subject = Corpus.tensorflow("slow_loop");
        try (Model model = subject.load()) {
            assertThatThrownBy(() -> RunningModels.withDeadline(
                            model, subject.calls().get(1).inputs()))
                    .hasMessageContaining("timed out");
            subject.firstCall()
                    .assertMatches(RunningModels.inTheBackground(
                            model, subject.firstCall().inputs()));
        }
    }

    @Test
    void tunesOnASample() {
        assertThat(RunningModels.tuned(digits.model(), digits.firstCall().inputs())
                        .trials())
                .isNotEmpty();
    }

    @Test
    void choosesAGraphsOutputs() {
        CorpusCase subject = Corpus.tensorflow("frozen_graph");
        Tensor image = subject.firstCall().inputs().get("image");

        assertThat(RunningModels.graphOutputs(subject.model(), image).get("top:1"))
                .isEqualTo(subject.firstCall().expected().get("top:1"));
    }

    @Test
    void makesTensors() {
        assertThat(RunningModels.tensors())
                .map(Tensor::toString)
                .contains(
                        "int64[2, 2] {1, 2, 3, 4}",
                        "uint8[2] {0, 255}",
                        "float16[2, 3] {1.0, 2.0, 3.0, 4.0, 5.0, 6.0}");
    }
}
