package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.google.gson.JsonElement;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.RegistryApi;
import dev.tenon.tensorflow.internal.rewrite.Kernels;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import dev.tenon.testing.TensorAssertions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each rewrite applies where it should and nowhere else, and gives what the plain graph and Python give. */
class RewriteTest {
    static List<CorpusCase> cases() {
        return Corpus.cases("tensorflow_graphs");
    }

    private static CorpusCase named(String name) {
        return CorpusCase.read(Corpus.path("tensorflow_graphs/" + name));
    }

    private static List<String> list(CorpusCase subject, String key) {
        return subject.json().has(key)
                ? subject.json().getAsJsonArray(key).asList().stream()
                        .map(JsonElement::getAsString)
                        .toList()
                : List.of();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matchesPythonWithAndWithoutRewrites(CorpusCase subject) {
        for (Engine engine : Engine.values()) {
            engine.run(() -> CorpusRunner.check(subject, LoadOptions.defaults()));
        }
        CorpusRunner.check(subject, LoadOptions.defaults().withRewrites(false));
        CorpusRunner.check(subject, Tuned.on(subject));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void appliesTheExpectedRewrites(CorpusCase subject) {
        try (Model model = Engine.TENSORFLOW.load(subject::load)) {
            Plan plan = model.defaultFunction().plan();

            assertThat(plan.name())
                    .as(plan.reason())
                    .isEqualTo(subject.json().get("plan").getAsString());
            assertThat(plan.rewrites())
                    .map(line -> line.replaceFirst(": \\d+$", ""))
                    .containsAll(list(subject, "rewrites"))
                    .containsAll(Kernels.hasOneDnn() ? list(subject, "onednn") : List.of())
                    .noneMatch(list(subject, "absent")::contains);
        }
    }

    /** Enough rows for the call to move to the session with a pool and packed weights. */
    @ParameterizedTest
    @ValueSource(strings = {"convolutions", "dense_spellings", "gelu", "last_token", "embeddings", "features"})
    void aLargeBatchMatchesThePlainGraph(String name) {
        CorpusCase subject = named(name);
        Map<String, Tensor> inputs = subject.firstCall().inputs();
        inputs.replaceAll((key, rows) -> Tensor.concat(Collections.nCopies(10_000, rows)));
        try (Model rewritten = Engine.TENSORFLOW.load(subject::load);
                Model plain = subject.load(LoadOptions.defaults().withRewrites(false))) {
            TensorAssertions.assertClose(
                    rewritten.run(inputs), plain.run(inputs).asMap(), 1e-4, 1e-4);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"convolutions", "fused_batch_norm", "broadcast_residual", "dense_spellings", "gelu"})
    void anEmptyBatchKeepsThePlainGraphsShapes(String name) {
        assumeFalse(RegistryApi.IsMKLEnabled(), "the plain graph's convolutions get those shapes wrong");
        CorpusCase subject = named(name);
        Map<String, Tensor> inputs = subject.firstCall().inputs();
        inputs.replaceAll((key, rows) -> rows.slice(0, 0));
        try (Model rewritten = Engine.TENSORFLOW.load(subject::load);
                Model plain = subject.load(LoadOptions.defaults().withRewrites(false))) {
            assertThat(rewritten.run(inputs).asMap())
                    .isEqualTo(plain.run(inputs).asMap());
        }
    }

    @Test
    void holdsOnACpuWithoutOneDnn() {
        ChildJvm.of(EveryCase.class)
                .environment("TF_ENABLE_ONEDNN_OPTS", "0")
                .run()
                .assertSuccess();
    }

    static final class EveryCase {
        public static void main(String[] arguments) {
            Engine.TENSORFLOW.run(
                    () -> cases().forEach(subject -> CorpusRunner.check(subject, LoadOptions.defaults())));
            assertThat(Kernels.hasOneDnn()).isFalse();
        }
    }

    @Test
    void bfloat16IsCloseToFloat32() {
        CorpusCase subject = named("fused_batch_norm");
        try (Model model = subject.load(LoadOptions.defaults().withBfloat16(true))) {
            Outputs outputs = subject.firstCall().run(model);

            TensorAssertions.assertClose(outputs, subject.firstCall().expected(), 0.03, 0.05);
        }
    }

    @Test
    void anIdOutsideAMergedTableIsReportedWithItsInput() {
        CorpusCase subject = named("embeddings");
        try (Model model = Engine.TENSORFLOW.load(subject::load)) {
            assertThatThrownBy(() -> subject.calls().get(1).run(model))
                    .hasMessageContainingAll("a, b, c, d", "[7 3 11 5]");
        }
    }

    @Test
    void joinedInputsMustHaveTheSameRows() {
        CorpusCase subject = named("embeddings");
        Map<String, Tensor> inputs = subject.firstCall().inputs();
        inputs.put("c", Tensor.of(new long[1]));
        try (Model model = Engine.TENSORFLOW.load(subject::load)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.run(inputs))
                    .withMessageContaining("input 'c' must have as many rows as 'a', 4, but got int64[1]");
        }
    }

    @Test
    void onlyWhatTouchesWrittenStateStaysAsSaved() {
        try (Model model = Engine.TENSORFLOW.load(named("shared_state")::load)) {
            assertThat(model.functions())
                    .map(function -> function.name() + " " + function.changesState() + " "
                            + function.plan().name())
                    .containsExactly("get false as saved", "put true as saved", "serving_default false frozen");
        }
    }
}
