package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TuningTest {
    private static Plan planOf(String name) {
        CorpusCase subject = Corpus.tensorflow(name);
        try (Model model = subject.load(Tuned.on(subject).withTuningBudget(Duration.ofMinutes(1)))) {
            subject.firstCall().assertMatches(subject.firstCall().run(model));
            return model.defaultFunction().plan();
        }
    }

    @Test
    void timesEveryPlanAndRunsOneOfThem() {
        Plan plan = planOf("transformer_encoder");

        assertThat(plan.trials())
                .allSatisfy(
                        trial -> assertThat(trial.time()).as(trial.toString()).isPositive());
        assertThat(plan.trials())
                .map(Plan.Trial::name)
                .contains(plan.name())
                .anyMatch(name -> name.startsWith("frozen"));
    }

    @Test
    void keepsTheDefaultWhereOutputsAreRandom() {
        assertThat(planOf("random_output").reason()).contains("random");
    }

    /** Folding the scale into the weight would overflow, while the saved graph multiplies by a tiny input first. */
    @Test
    void noPlanFoldsAScaleThatOverflows(@TempDir Path directory) throws IOException {
        String floats = "attr { key: 'T' value { type: DT_FLOAT } }";
        String constant =
                "op: 'Const' attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: 'value' value { tensor {"
                        + " dtype: DT_FLOAT tensor_shape { dim { size: 1 } dim { size: 1 } } float_val: ";
        Path file = Files.writeString(directory.resolve("graph.pbtxt"), """
                node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } }
                       attr { key: 'shape' value { shape { dim { size: 1 } dim { size: 1 } } } } }
                node { name: 'huge' %2$s 1e30 } } } }
                node { name: 'product' op: 'MatMul' input: 'x' input: 'huge' %1$s }
                node { name: 'y' op: 'Mul' input: 'product' input: 'huge' %1$s }
                versions { producer: 1000 }
                """.formatted(floats, constant));
        Map<String, Tensor> sample = Map.of("x", Tensor.of(new float[][] {{1e-30f}}));

        try (Model model = Model.load(file, LoadOptions.defaults().withSample(sample))) {

            assertThat(model.defaultFunction().plan().trials())
                    .filteredOn(trial -> trial.name().startsWith("frozen"))
                    .isNotEmpty()
                    .allSatisfy(trial -> assertThat(trial.time()).isPositive());
            assertThat(model.run(sample).single().toFloatArray()).containsExactly(1e-30f * 1e30f * 1e30f);
        }
    }

    @Test
    void aSampleThatDoesNotFitFailsTheLoad() {
        LoadOptions options = LoadOptions.defaults().withSample(Map.of("pixels", Tensor.of(new float[3], 1, 3)));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> Corpus.tensorflow("digits_mlp").load(options))
                .withMessageContaining("takes float32[?, 64], but got float32[1, 3]");
    }
}
