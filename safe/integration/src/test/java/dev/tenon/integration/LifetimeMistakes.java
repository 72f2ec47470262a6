package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tenon.ErrorCode;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Usage;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.Soak;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.bytedeco.javacpp.PointerScope;

/** Mistakes with lifetimes and threads. They run where nothing else holds a model. */
final class LifetimeMistakes {
    private static final Usage NOTHING = new Usage(0, 0, 0, 0);
    private static final int CALLERS = 8;

    private LifetimeMistakes() {}

    static void readAfterClose(Probe probe) {
        Outputs outputs;
        try (Model model = probe.load()) {
            outputs = probe.source.firstCall().run(model);
            model.run(probe.row(3));
        }
        System.gc();
        try (Model other = probe.load()) {
            other.run(probe.row(5));
        }
        probe.source.firstCall().assertMatches(outputs);
    }

    static void closeUnderLoad(Probe probe) {
        for (int round = 0; round < Soak.rounds(15, 1000); round++) {
            Model model = probe.load();
            // From a close before the first call to one in full flow.
            CountDownLatch calls = new CountDownLatch(round % 5 * CALLERS);
            Threads.together(CALLERS + 1, number -> {
                if (number == CALLERS) {
                    calls.await();
                    model.close();
                } else {
                    callUntilClosed(probe, model, number, calls);
                }
            });
            assertThat(Tenon.usage()).isEqualTo(NOTHING);
        }
    }

    private static void callUntilClosed(Probe probe, Model model, int number, CountDownLatch calls) {
        assertThatIllegalStateException()
                .isThrownBy(() -> {
                    while (true) {
                        calls.countDown();
                        probe.assertRunsRow(model, number);
                        Thread.yield();
                    }
                })
                .withMessageContaining("is closed");
    }

    static void closeTwice(Probe probe) {
        Model first = probe.load();
        Model second = probe.load();
        ModelFunction function = first.defaultFunction();
        first.close();
        first.close();
        probe.assertWorks(second);
        Threads.together(4, number -> second.close());
        List<Runnable> uses = List.of(
                () -> first.run(probe.row(0)), () -> function.run(probe.row(0)), first::summary, first::extraFiles);
        for (Runnable use : uses) {
            assertThatIllegalStateException()
                    .isThrownBy(use::run)
                    .withMessageContainingAll(probe.source.model().toString(), "is closed");
        }
        assertThat(function.plan().name()).isNotEmpty();
        assertThat(Tenon.usage()).isEqualTo(NOTHING);
    }

    static void neverClose(Probe probe) throws InterruptedException {
        List<LogRecord> logged = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger("dev.tenon");
        logger.setFilter(entry -> !logged.add(entry));
        ModelFunction[] kept = {probe.load().defaultFunction()};
        System.gc();
        probe.assertRow(kept[0].run(probe.row(1)), 1);
        kept[0] = null;
        Threads.await("the forgotten model was freed", () -> {
            System.gc();
            return !logged.isEmpty();
        });
        logger.setFilter(null);
        assertThat(Tenon.usage()).isEqualTo(NOTHING);
        assertThat(logged).singleElement().satisfies(entry -> {
            assertThat(entry.getLevel()).isEqualTo(Level.WARNING);
            assertThat(entry.getMessage()).contains(probe.source.model().toString(), "never closed");
        });
    }

    @SuppressWarnings("try")
    static void insidePointerScope(Probe probe) {
        Model model;
        try (PointerScope scope = new PointerScope()) {
            model = probe.load();
        }
        try (model) {
            Outputs outputs;
            try (PointerScope scope = new PointerScope()) {
                outputs = model.run(probe.row(2));
            }
            probe.assertRow(outputs, 2);
            probe.assertWorks(model);
        }
    }

    static void shareCold(Probe probe) {
        // The formats are in the order TensorFlow, TensorFlow, PyTorch, PyTorch.
        Probe other = new Probe(Probe.FORMATS.get((probe.format.ordinal() + 2) % 4));
        for (int round = 0; round < Soak.rounds(2, 100); round++) {
            try (Model model = probe.load();
                    Model otherModel = other.load()) {
                Threads.together(Probe.ROWS, number -> {
                    for (int call = 0; call < 20; call++) {
                        probe.assertRunsRow(model, number);
                        other.assertRunsRow(otherModel, number);
                    }
                });
            }
        }
    }

    static void endlessCall(Probe probe) throws InterruptedException {
        CorpusCase endless = Probe.caseOf(Corpus.path("mistakes"), "endless", probe.format);
        try (Model model = endless.load()) {
            RunOptions timeout = RunOptions.defaults().withTimeout(Duration.ofMillis(100));
            Duration before = cpuTime();
            assertThatExceptionOfType(TenonException.class)
                    .isThrownBy(() -> model.run(endless.calls().get(1).inputs(), timeout))
                    .matches(e -> e.code() == ErrorCode.DEADLINE_EXCEEDED, "DEADLINE_EXCEEDED");
            endless.firstCall().assertMatches(endless.firstCall().run(model));
            Threads.await("the call had ended", () -> Tenon.usage().callsInFlight() == 0);
            Threads.await("the process was idle", LifetimeMistakes::isIdle);
            // The exported program does end, but only after far more work than this.
            assertThat(cpuTime().minus(before)).isLessThan(Duration.ofSeconds(8));
        }
    }

    private static boolean isIdle() {
        Duration before = cpuTime();
        LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
        return cpuTime().minus(before).toMillis() <= 10;
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
