package dev.tenon.integration.isolation;

import static dev.tenon.integration.isolation.FaultCase.withStepCount;
import static dev.tenon.integration.isolation.Workers.ISOLATED;
import static dev.tenon.integration.isolation.Workers.assertFailsWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ErrorCode;
import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.Session;
import dev.tenon.Tenon;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What callers see when a worker ends. */
class RecoveryTest {
    private static final long ENDLESS_STEP_COUNT = 1L << 60;
    private static final Path MODEL = FaultCase.getPath("torch/model.pt");
    private static final FaultCase FORWARD = FaultCase.read("torch/forward");

    @Test
    void aKillFailsTheCallInFlightAndTheRestartIgnoresAChangedFile(@TempDir Path directory) throws IOException {
        Path file = Files.copy(MODEL, directory.resolve("model.pt"));
        try (Model model = Model.load(file, ISOLATED)) {
            Files.write(file, Files.readAllBytes(Corpus.torch("counter").model()));
            long restartCount = Tenon.getWorkerRestartCount();
            CompletableFuture<Outputs> call = model.runAsync(withStepCount(FORWARD.validInputs(), ENDLESS_STEP_COUNT));
            Workers.waitForCpuTime(Workers.findOnly(), Duration.ofMillis(500));

            Workers.kill(Workers.findOnly());

            assertThatThrownBy(call::join).hasMessageContaining("the worker process was killed by SIGKILL");
            FORWARD.assertWorks(model.defaultFunction());
            assertThat(Tenon.getWorkerRestartCount()).isEqualTo(restartCount + 1);

            Workers.kill(Workers.findOnly());
            FORWARD.assertWorks(model.defaultFunction());
        }
    }

    @Test
    void oneBadRequestFailsAlone() throws Exception {
        AtomicBoolean isDone = new AtomicBoolean();
        try (Model model = Model.load(MODEL, ISOLATED);
                ExecutorService callers = Executors.newCachedThreadPool()) {
            List<Future<Integer>> callCounts = IntStream.range(0, 3)
                    .mapToObj(_ -> callers.submit(() -> {
                        int callCount = 0;
                        for (; !isDone.get(); callCount++) {
                            FORWARD.assertMatches(model.run(withStepCount(FORWARD.validInputs(), 20_000)));
                        }
                        return callCount;
                    }))
                    .toList();
            try {
                assertFailsWith(
                                ErrorCode.EXECUTION_FAILED,
                                () -> model.run(withStepCount(FORWARD.fatalInputs(), 20_000)))
                        .hasMessageContainingAll("the worker process crashed", "SIGSEGV", "libtorch_cpu");
            } finally {
                isDone.set(true);
            }
            for (Future<Integer> callCount : callCounts) {
                assertThat(callCount.get()).isPositive();
            }
        }
    }

    @Test
    void aCallThatHonoursItsTimeoutCostsNoRestartAndAnInterruptBreaksNothing() {
        try (Model model = loadWithProperty("tenon.worker.cancelGraceMillis", "60000")) {
            ProcessHandle worker = Workers.findOnly();
            RunOptions timed = RunOptions.defaults().withTimeout(Duration.ofMillis(200));
            assertFailsWith(
                    ErrorCode.DEADLINE_EXCEEDED,
                    () -> model.run(withStepCount(FORWARD.validInputs(), ENDLESS_STEP_COUNT), timed));
            Workers.waitUntil("the call has ended", () -> Tenon.usage().callsInFlight() == 0);

            Thread.currentThread().interrupt();
            try {
                FORWARD.assertMatches(model.run(withStepCount(FORWARD.validInputs(), 20_000)));
            } finally {
                assertThat(Thread.interrupted()).isTrue();
            }
            assertThat(Workers.findOnly()).isEqualTo(worker);
        }
    }

    @Test
    void aHungWorkerIsReplaced() throws Exception {
        try (Model model = loadWithProperty("tenon.worker.heartbeatTimeoutMillis", "1500")) {
            ProcessHandle worker = Workers.findOnly();
            CompletableFuture<Outputs> call = model.runAsync(withStepCount(FORWARD.validInputs(), ENDLESS_STEP_COUNT));
            Workers.waitForCpuTime(worker, Duration.ofMillis(500));

            assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + worker.pid())
                            .start()
                            .waitFor())
                    .isZero();

            assertThatThrownBy(call::join).hasMessageContaining("the worker process hung");
            FORWARD.assertWorks(model.defaultFunction());
        }
    }

    @Test
    void lostStateIsReportedUntilItIsReset() {
        CorpusCase counter = Corpus.torch("counter");
        CorpusCase.Call first = counter.calls().get(0);
        CorpusCase.Call second = counter.calls().get(1);
        try (Model model = counter.load(ISOLATED);
                Session used = model.openSession();
                Session unused = model.openSession()) {
            first.assertMatches(model.run(first.inputs()));
            first.assertMatches(used.run(first.inputs()));
            second.assertMatches(used.run(second.inputs()));
            used.reset();
            first.assertMatches(used.run(first.inputs()));

            Workers.kill(Workers.findOnly());

            for (int i = 0; i < 2; i++) {
                assertFailsWith(ErrorCode.STATE_LOST, () -> used.run(second.inputs()))
                        .hasMessageContainingAll("SIGKILL", "reset()");
                assertFailsWith(ErrorCode.STATE_LOST, () -> model.run(second.inputs()));
            }
            first.assertMatches(unused.run(first.inputs()));
            used.reset();
            first.assertMatches(used.run(first.inputs()));
            second.assertMatches(used.run(second.inputs()));
        }
    }

    @Test
    void callsFailWhileRestartsFailAndSucceedOnceOneDoes() throws IOException {
        try (Model model = Model.load(MODEL, ISOLATED)) {
            Path snapshot = Workers.findOwnDirectories().getFirst().resolve("model");
            Path moved = Files.move(snapshot, snapshot.resolveSibling("moved"));
            Workers.kill(Workers.findOnly());

            assertFailsWith(ErrorCode.NOT_FOUND, () -> model.run(FORWARD.validInputs()))
                    .hasMessageContaining("could not be restarted");

            Files.move(moved, snapshot);
            Workers.waitUntil(
                    "a restart has succeeded",
                    () -> model.runAsync(FORWARD.validInputs())
                            .handle((_, failure) -> failure == null)
                            .join());
            FORWARD.assertWorks(model.defaultFunction());
        }
    }

    private static Model loadWithProperty(String name, String value) {
        System.setProperty(name, value);
        try {
            return Model.load(MODEL, ISOLATED);
        } finally {
            System.clearProperty(name);
        }
    }
}
