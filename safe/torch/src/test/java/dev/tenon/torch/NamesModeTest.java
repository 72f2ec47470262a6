package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

class NamesModeTest {
    private static final NamedTensor ROWS = NamedTensor.of(Tensor.zeros(DType.FLOAT32, 2, 2), "H", "W");
    private static final NamedTensor COLUMNS = NamedTensor.of(Tensor.zeros(DType.FLOAT32, 2, 2), "W", "H");

    @AfterEach
    void namesAreOnAgain() {
        assertMode(true);
    }

    @Test
    void scopesNestAndRestoreTheNativeSwitch() {
        try (NamesMode off = NamesMode.disabled()) {
            assertMode(false);
            assertThat(nativeSwitch()).isFalse();
            try (NamesMode on = NamesMode.enabled()) {
                assertMode(true);
                assertThat(nativeSwitch()).isTrue();
            }
            assertMode(false);
        }
    }

    @Test
    void anExceptionRestoresTheMode() {
        try (NamesMode off = NamesMode.disabled()) {
            assertThatExceptionOfType(TenonException.class).isThrownBy(() -> {
                try (NamesMode on = NamesMode.enabled()) {
                    ROWS.add(COLUMNS);
                }
            });
            assertMode(false);
        }
    }

    @Test
    void closingTwiceDoesNothing() {
        NamesMode first = NamesMode.disabled();
        first.close();
        try (NamesMode second = NamesMode.disabled()) {
            first.close();
            assertMode(false);
        }
    }

    @Test
    void closingOutOfOrderThrowsAndChangesNothing() {
        try (NamesMode outer = NamesMode.enabled();
                NamesMode inner = NamesMode.disabled()) {
            assertThatIllegalStateException().isThrownBy(outer::close).withMessageContaining("out of order");
            assertMode(false);
        }
    }

    @Test
    void anotherThreadNeitherSeesNorClosesAScope() throws Exception {
        try (NamesMode off = NamesMode.disabled()) {
            FutureTask<Void> other = new FutureTask<>(
                    () -> {
                        assertThatIllegalStateException()
                                .isThrownBy(off::close)
                                .withMessageContaining("another thread");
                        assertMode(true);
                    },
                    null);
            new Thread(other).start();
            other.get();
            assertMode(false);
        }
    }

    @Test
    void aScopeRestoresWhatRawCodeHadSet() {
        assertThat(NamesMode.isEnabled()).isTrue();
        dev.tenon.raw.torch.NamesMode.set_enabled(false);
        try {
            NamesMode.enabled().close();
            assertMode(false);
        } finally {
            dev.tenon.raw.torch.NamesMode.set_enabled(true);
        }
    }

    @Test
    void aModelLeavesTheModeAlone() {
        CorpusCase subject = Corpus.torch("export_mlp");
        try (NamesMode off = NamesMode.disabled();
                Model model = subject.load()) {
            subject.firstCall().assertMatches(subject.firstCall().run(model));
            assertMode(false);
        }
    }

    @Test
    void platformThreadsKeepTheirOwnModes() throws Exception {
        alternateOn(Executors.newFixedThreadPool(8), () -> {});
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void virtualThreadsKeepTheirOwnModesAndLeaveNoneOnACarrier() throws Exception {
        alternateOn(
                (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null),
                () -> assertThat(nativeSwitch()).as("the carrier's switch").isTrue());
    }

    /** Half of the tasks turn names off. Each sleeps inside its scope, where a virtual thread changes carriers. */
    private static void alternateOn(ExecutorService executor, Runnable alsoCheck) throws Exception {
        List<Callable<Void>> tasks = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            boolean enabled = i % 2 == 0;
            tasks.add(() -> {
                assertMode(true);
                try (NamesMode mode = enabled ? NamesMode.enabled() : NamesMode.disabled()) {
                    for (int step = 0; step < 5; step++) {
                        Thread.sleep(1);
                        assertMode(enabled);
                        alsoCheck.run();
                    }
                }
                return null;
            });
        }
        try {
            for (Future<Void> task : executor.invokeAll(tasks)) {
                task.get();
            }
        } finally {
            executor.shutdown();
        }
    }

    private static void assertMode(boolean enabled) {
        assertThat(NamesMode.isEnabled()).isEqualTo(enabled);
        assertThat(ROWS.add(ROWS).names().get(0)).isEqualTo(enabled ? "H" : null);
    }

    private static boolean nativeSwitch() {
        return dev.tenon.raw.torch.NamesMode.is_enabled();
    }
}
