package dev.tenon.torch;

import static dev.tenon.testing.TensorAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.executor.Executor;
import dev.tenon.pass.PassPipeline;
import dev.tenon.support.Host;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TorchPlansTest {
    private static final CorpusCase DIGITS = Corpus.torch("digits_mlp");
    private static final Map<String, Tensor> ONE_IMAGE =
            Map.of("pixels", DIGITS.firstCall().inputs().get("pixels").slice(0, 1));

    @Test
    void aSampleRacesSeveralPlansAndOtherShapesStayRight() {
        LoadOptions options = LoadOptions.defaults().withSample(ONE_IMAGE).withTuningBudget(Duration.ofMinutes(1));
        try (Model model = DIGITS.load(options)) {
            Plan plan = model.defaultFunction().plan();

            assertThat(plan.trials()).extracting(Plan.Trial::name).contains("rewritten", "plain", plan.name());
            assertThat(plan.trials())
                    .allSatisfy(trial -> assertThat(trial.time()).isNotNull());
            DIGITS.firstCall().assertMatches(DIGITS.firstCall().run(model));
        }
    }

    @Test
    void withoutRewritesThePlanHasNone() {
        try (Model model = DIGITS.load(LoadOptions.defaults().withRewrites(false))) {
            assertThat(model.defaultFunction().plan().name()).isEqualTo("plain");
            assertThat(model.defaultFunction().plan().rewrites()).isEmpty();
        }
    }

    /** The corpus test compares these with Python, with and without rewrites. */
    @ParameterizedTest
    @CsvSource({
        "scripted/nested_encoder, attention as linear layers: 1",
        "scripted/traced_attention, attention as linear layers: 2",
        "scripted/gru, GRUs as loops over linear layers: 2",
        "scripted/ranker, merged embedding look-ups: 5",
        "scripted/ranker, inputs stacked before the call: 10",
        "scripted/frozen, prepacked convolutions: 1",
        "torch/cnn_train_mode, folded batch norm: 1",
        "torch/cnn_train_mode, dropped no-ops: 1",
        "torch/export_cnn, folded batch norm: 1",
        "torch/export_lstm, GRUs as loops over linear layers: 1"
    })
    void rewritesFindTheirPatternsInRealFiles(String directory, String rewrite) {
        System.setProperty(PassPipeline.DISABLED_PROPERTY, Executor.PASS_NAME);
        try (Model model = CorpusCase.read(Corpus.path(directory)).load()) {
            assertThat(model.defaultFunction().plan().rewrites()).contains(rewrite);
        } finally {
            System.clearProperty(PassPipeline.DISABLED_PROPERTY);
        }
    }

    @Test
    void bfloat16IsCloseAndOnlyWhereTheCpuHasIt() {
        CorpusCase cnn = Corpus.torch("cnn_train_mode");
        Tensor exact = cnn.firstCall().expected().get("output");
        try (Model model = cnn.load(LoadOptions.defaults().withBfloat16(true))) {
            Tensor rounded = cnn.firstCall().run(model).single();

            assertClose(rounded, exact, 0.02, 0.02);
            assertThat(model.defaultFunction().plan().name().contains("bfloat16"))
                    .isEqualTo(Host.hasBfloat16());
            assertThat(Math.abs(rounded.getFloat(0, 0) - exact.getFloat(0, 0)) > 1e-5)
                    .isEqualTo(Host.hasBfloat16());
        }
    }

    @Test
    void theSummaryCountsWeightsAndOperationsAsSaved() {
        try (Model model = DIGITS.load()) {
            assertThat(model.summary().parameters()).isEqualTo(64 * 32 + 32 + 32 * 10 + 10);
            assertThat(model.summary().operations())
                    .containsEntry("aten::linear", 2)
                    .containsEntry("aten::relu", 1);
        }
    }

    @Test
    void aSmallCallAllocatesUnderTwoKilobytes() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int calls = 2000;
        try (Model model = DIGITS.load()) {
            model.run(ONE_IMAGE);
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < calls; i++) {
                model.run(ONE_IMAGE);
            }

            assertThat((threads.getCurrentThreadAllocatedBytes() - before) / calls)
                    .isLessThan(2048);
        }
    }
}
