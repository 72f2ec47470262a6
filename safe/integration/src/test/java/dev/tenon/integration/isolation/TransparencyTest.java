package dev.tenon.integration.isolation;

import static dev.tenon.integration.isolation.Workers.ISOLATED;
import static dev.tenon.integration.isolation.Workers.assertFailsWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Session;
import dev.tenon.Tensor;
import dev.tenon.serving.Batcher;
import dev.tenon.serving.ModelSlot;
import dev.tenon.tensorflow.kernel.CustomOp;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import dev.tenon.testing.Soak;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An isolated model behaves as it does in the application's process. */
class TransparencyTest {
    static Stream<CorpusCase> listCases() {
        return Soak.isFullLength()
                ? Stream.of("tensorflow", "torch").flatMap(runtime -> Corpus.cases(runtime).stream())
                : Stream.of(Corpus.tensorflow("vocabulary_asset"), Corpus.torch("optional_arguments"));
    }

    @Tag("soak")
    @ParameterizedTest
    @MethodSource("listCases")
    void resultsMatchPython(CorpusCase corpusCase) {
        CorpusRunner.check(corpusCase, ISOLATED);
    }

    @Test
    void aModelFromBytesHasItsDescriptionAndItsTunedPlan() throws IOException {
        CorpusCase source = Corpus.tensorflow("frozen_graph");
        CorpusCase.Call call = source.firstCall();
        LoadOptions options = call.loadOptions(ISOLATED).withSample(call.inputs());
        Model isolated = Model.load(Files.readAllBytes(source.model()), options);
        try (isolated;
                Model local = source.load()) {
            call.assertMatches(call.run(isolated));
            assertThat(isolated.functions()).hasToString(local.functions().toString());
            assertThat(isolated.summary()).isEqualTo(local.summary());
        }
        assertThat(isolated.functions().getFirst().plan().trials()).isNotEmpty();
    }

    @Test
    void aBatcherOnASlotSurvivesAKillAndASwapEndsTheOldWorker() {
        CorpusCase source = Corpus.torch("export_mlp");
        CorpusCase.Call call = source.firstCall();
        try (ModelSlot slot = ModelSlot.open(source.model(), ISOLATED);
                Batcher batcher = Batcher.open(slot)) {
            Workers.kill(Workers.findOnly());
            List<CompletableFuture<Outputs>> futures = Stream.generate(() -> batcher.submit(call.inputs()))
                    .limit(8)
                    .toList();
            futures.forEach(future -> call.assertMatches(future.join()));

            ProcessHandle oldWorker = Workers.findOnly();
            slot.swap(source.model());
            call.assertMatches(batcher.run(call.inputs()));
            Workers.waitUntil("the old worker has ended", () -> Workers.hasEnded(oldWorker));
            assertThat(Workers.findOnly()).isNotEqualTo(oldWorker);
        }
    }

    @Test
    void theBatchAnalysisCrosses() {
        Map<String, Tensor> inputs = Map.of("x", Tensor.zeros(DType.FLOAT32, 1, 4));
        for (String name : List.of("times2", "mixing")) {
            try (Model model = Model.load(Corpus.path("serving/torch/" + name), ISOLATED)) {
                assertThat(model.defaultFunction().findBatchObstacles(inputs, Set.of("x")))
                        .hasSize(name.equals("mixing") ? 1 : 0);
            }
        }
    }

    @Test
    void fedBackValuesStayInTheWorkerAndAreLostWithIt() {
        CorpusCase source = CorpusCase.read(Corpus.path("torch_sessions/growing_cache_script"));
        CorpusCase.Call first = source.calls().get(0);
        CorpusCase.Call second = source.calls().get(1);
        try (Model model = source.load(ISOLATED);
                Session session = model.openSession(Map.of("output.1.0", "past.0", "output.1.1", "past.1"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.openSession(Map.of("output.9", "past.0")))
                    .withMessageContaining("output.9");
            first.assertMatches(session.run(first.inputs()));
            second.assertMatches(session.run(second.inputs()));

            Workers.kill(Workers.findOnly());

            assertFailsWith(ErrorCode.STATE_LOST, () -> session.run(second.inputs()));
        }
    }

    @Test
    void aModelThatNeedsAJavaKernelIsRefusedAtLoad() {
        CustomOp.named("IsolationIdentity")
                .input("x", DType.FLOAT32)
                .output("y", DType.FLOAT32)
                .register(call -> List.of(call.input(0)));
        Model.load(FaultCase.getPath("tensorflow/java_kernel.pb")).close();

        assertFailsWith(
                        ErrorCode.UNSUPPORTED_OPERATION,
                        () -> Model.load(FaultCase.getPath("tensorflow/java_kernel.pb"), ISOLATED))
                .hasMessageContainingAll("java_kernel.pb", "IsolationIdentity", "Java kernel")
                .hasMessageNotContaining("tenon-worker-");
        assertThat(Workers.findAll(ProcessHandle.current())).isEmpty();
        assertThat(Workers.findOwnDirectories()).isEmpty();
    }

    @Test
    void optionsAreValidated() {
        CorpusCase source = Corpus.torch("export_mlp");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> Model.load(source.model(), ISOLATED.withProcessIsolation(false)))
                .withMessageContaining("withMemoryLimit requires withProcessIsolation");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Model.load(source.model(), ISOLATED.withTags(List.of("train"))))
                .withMessageContaining("withTags");
        assertFailsWith(ErrorCode.RESOURCE_EXHAUSTED, () -> Model.load(source.model(), ISOLATED.withMemoryLimit(1)));
    }
}
