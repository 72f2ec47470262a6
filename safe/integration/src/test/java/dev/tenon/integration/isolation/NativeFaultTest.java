package dev.tenon.integration.isolation;

import static dev.tenon.integration.isolation.Workers.ISOLATED;
import static dev.tenon.integration.isolation.Workers.assertFailsWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ErrorCode;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.RunOptions;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fault that would end or hang an application ends in an exception, and then in a right result. */
class NativeFaultTest {
    private static final RunOptions TIMED = RunOptions.defaults().withTimeout(Duration.ofMillis(500));

    private static Model torch;
    private static Model tensorFlow;

    @BeforeAll
    static void loadModels() {
        torch = Model.load(FaultCase.getPath("torch/model.pt"), ISOLATED);
        tensorFlow = Model.load(FaultCase.getPath("tensorflow/model"), ISOLATED);
    }

    @AfterAll
    static void closeModels() {
        torch.close();
        tensorFlow.close();
        assertThat(Workers.findAll(ProcessHandle.current())).isEmpty();
        assertThat(Workers.findOwnDirectories()).isEmpty();
    }

    /** Where a guard refuses the input first, the worker has nothing to survive; the outcome is the same. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "torch/forward",
                "torch/ctc_loss",
                "tensorflow/quantize",
                "tensorflow/parse_example",
                "tensorflow/transpose"
            })
    void aCrashOrAbortFailsOneCall(String name) {
        FaultCase fault = FaultCase.read(name);
        ModelFunction function = getFunction(name);

        assertThatThrownBy(() -> function.run(fault.fatalInputs())).isInstanceOf(TenonException.class);
        fault.assertWorks(function);
    }

    @ParameterizedTest
    @ValueSource(strings = {"torch/random_count", "torch/attention", "tensorflow/random_count"})
    void anOversizedAllocationFailsWithoutARestart(String name) {
        FaultCase fault = FaultCase.read(name);
        ModelFunction function = getFunction(name);
        long restartCount = Tenon.getWorkerRestartCount();

        assertFailsWith(ErrorCode.RESOURCE_EXHAUSTED, () -> function.run(fault.fatalInputs()));
        fault.assertWorks(function);
        assertThat(Tenon.getWorkerRestartCount()).isEqualTo(restartCount);
    }

    @Test
    void manySmallAllocationsReachTheMemoryLimit() {
        FaultCase fault = FaultCase.read("torch/accumulation");
        ModelFunction function = torch.function("accumulation");

        assertFailsWith(ErrorCode.RESOURCE_EXHAUSTED, () -> function.run(fault.fatalInputs()))
                .hasMessageContaining("memory");
        fault.assertWorks(function);
    }

    @Test
    void aTimeoutStopsAnXlaLoopAndOtherCallsAreRetried() {
        FaultCase fault = FaultCase.read("tensorflow/xla_loop");
        fault.assertWorks(tensorFlow.function("xla_loop")); // Compiles it.
        long restartCount = Tenon.getWorkerRestartCount();
        FaultCase other = FaultCase.read("tensorflow/random_count");
        // On the common pool, which a restart must not depend on.
        CompletableFuture<Void> otherCaller = CompletableFuture.runAsync(() -> {
            while (Tenon.getWorkerRestartCount() == restartCount) {
                other.assertWorks(tensorFlow.function("random_count"));
            }
        });

        assertTimeoutStopsWork(tensorFlow.function("xla_loop"), fault);
        otherCaller.join();
    }

    /** Such a method counts as changing state, so a result before the timeout would be state that is lost. */
    @Test
    void aTimeoutStopsAMethodThatCannotBeFollowed() {
        try (Model model = Model.load(FaultCase.getPath("torch/indirect.pt"), ISOLATED)) {
            assertTimeoutStopsWork(model.defaultFunction(), FaultCase.read("torch/indirect"));
        }
    }

    /** It times out, unless a guard refuses the matrix. */
    @Test
    void theLogarithmOfAZeroMatrixEnds() {
        FaultCase fault = FaultCase.read("tensorflow/matrix_logarithm");
        ModelFunction function = tensorFlow.function("matrix_logarithm");
        fault.assertWorks(function);

        assertThatThrownBy(() -> function.run(fault.fatalInputs(), TIMED)).isInstanceOf(TenonException.class);
        Workers.waitUntil("the call has ended", () -> Tenon.usage().callsInFlight() == 0);
        fault.assertWorks(function);
    }

    @ParameterizedTest
    @CsvSource({"torch/huge_memo.pt, memory", "tensorflow/boosted_trees.pb, ''", "tensorflow/abort.pb, SIGABRT"})
    void aFatalFileFailsAlone(String path, String messagePart) {
        assertThatThrownBy(() -> {
                    try (Model model = Model.load(FaultCase.getPath(path), ISOLATED)) {
                        model.run(Map.of());
                    }
                })
                .isInstanceOf(TenonException.class)
                .hasMessageContaining(messagePart);
        FaultCase.read("torch/forward").assertWorks(torch.defaultFunction());
    }

    /** A call stays in flight until the worker has answered or ended. */
    private static void assertTimeoutStopsWork(ModelFunction function, FaultCase fault) {
        assertFailsWith(ErrorCode.DEADLINE_EXCEEDED, () -> function.run(fault.fatalInputs(), TIMED));
        Workers.waitUntil("the call has ended", () -> Tenon.usage().callsInFlight() == 0);
        fault.assertWorks(function);
    }

    private static ModelFunction getFunction(String name) {
        return (name.startsWith("torch/") ? torch : tensorFlow).function(name.substring(name.indexOf('/') + 1));
    }
}
