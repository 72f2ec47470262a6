package dev.tenon.integration.serving;

import static dev.tenon.integration.serving.Fixtures.burst;
import static dev.tenon.integration.serving.Fixtures.row;
import static dev.tenon.integration.serving.Fixtures.untilJoined;
import static dev.tenon.integration.serving.Fixtures.x;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.serving.Batcher;
import dev.tenon.serving.ModelSlot;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.LeakCheck;
import dev.tenon.testing.Soak;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Fixtures.class)
@Timeout(600)
class ModelSlotTest {
    private final Fixtures fixtures;

    ModelSlotTest(Fixtures fixtures) {
        this.fixtures = fixtures;
    }

    @Test
    void swapsWithinAndAcrossRuntimes() {
        Fixtures other = fixtures == Fixtures.TORCH ? Fixtures.TENSORFLOW : Fixtures.TORCH;
        try (ModelSlot slot = ModelSlot.open(fixtures.path("times1"))) {
            assertThat(slot.run(x(3)).single()).isEqualTo(row(3));
            slot.swap(fixtures.path("times2"));
            assertThat(slot.runAsync(x(3)).join().single()).isEqualTo(row(6));
            slot.swap(other.path("times1"));
            assertThat(slot.run(x(3)).single()).isEqualTo(row(3));
            assertThat(slot.path()).isEqualTo(other.path("times1"));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "renamed | input 'x' is gone; input 'y' is new",
                "wider | , 8]",
                "diverged | has NaN where the current model gives numbers",
                "failing | x must not be negative",
                "absent | absent"
            })
    void aBadCandidateIsRefusedAndFreedAndTheOldModelServesOn(String candidate, String cause) {
        try (ModelSlot slot = ModelSlot.open(fixtures.path("times2"))) {
            slot.run(x(1));
            int open = Tenon.usage().openModels();

            assertThatThrownBy(() -> slot.swap(fixtures.path(candidate)))
                    .isInstanceOfAny(IllegalArgumentException.class, TenonException.class)
                    .hasMessageContainingAll(fixtures.path(candidate).toString(), cause);

            assertThat(slot.run(x(3)).single()).isEqualTo(row(6));
            // The warm-up's thread may still be leaving the candidate.
            awaitOpenModels(open);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"truncated.pt", "truncated_saved_model", "missing_variables", "state_dict.pt"})
    void aCorruptCandidateIsRefused(String file) {
        try (ModelSlot slot = ModelSlot.open(fixtures.path("times2"))) {
            assertThatThrownBy(() -> slot.swap(Corpus.path("refused/" + file))).isInstanceOf(TenonException.class);
            assertThat(slot.run(x(3)).single()).isEqualTo(row(6));
        }
    }

    @Test
    void aSampleStandsInForTraffic() {
        try (ModelSlot slot = ModelSlot.open(fixtures.path("times1"))) {
            LoadOptions options = LoadOptions.defaults().withRewrites(false).withSample(x(1));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> slot.swap(fixtures.path("diverged"), options))
                    .withMessageContaining("NaN");
        }
    }

    @Test
    void aCandidateMustTakeEveryBatchSizeThatIsTakenNow() {
        try (ModelSlot slot = ModelSlot.open(fixtures.path("times1"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> slot.swap(Fixtures.TENSORFLOW.path("one_row")))
                    .withMessageContaining("x: float32[1, 4]");
        }
    }

    @Test
    void everyFunctionMustSurviveASwap() {
        try (ModelSlot slot = ModelSlot.open(fixtures.path("rows"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> slot.swap(fixtures.path("times1")))
                    .withMessageContaining("function 'scaled' is not compatible: it is gone");
            assertThat(slot.run("not_negative", x(2), RunOptions.defaults()).single())
                    .isEqualTo(row(2));
        }
    }

    @Test
    void underABatcherACandidateThatMixesRowsRunsUnbatched() {
        try (ModelSlot slot = ModelSlot.open(fixtures.path("times2"));
                Batcher batcher = Batcher.open(slot)) {
            untilJoined(batcher, 10, () -> burst(batcher, 20, Fixtures::x).forEach(CompletableFuture::join));

            slot.swap(fixtures.path("mixing"));

            var results = burst(batcher, 50, Fixtures::x);
            for (int i = 0; i < results.size(); i++) {
                assertThat(results.get(i).join().single()).isEqualTo(row(i));
            }
            assertThat(batcher.stats().unbatchedReason()).contains("may mix its rows");
        }
    }

    @Test
    void anInterruptedSwapLeavesTheOldModelServing() throws InterruptedException {
        try (ModelSlot slot = ModelSlot.open(fixtures.path("times2"))) {
            slot.run(x(1));
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> slot.swap(fixtures.path("diverged")))
                    .hasFieldOrPropertyWithValue("code", ErrorCode.CANCELLED);
            assertThat(Thread.interrupted()).isTrue();

            for (int delayMillis = 0; delayMillis < 60; delayMillis += 6) {
                Thread swapper =
                        Thread.ofPlatform().start(() -> catchThrowable(() -> slot.swap(fixtures.path("diverged"))));
                Thread.sleep(delayMillis);
                swapper.interrupt();
                swapper.join();
                assertThat(slot.run(x(3)).single()).isEqualTo(row(6));
            }
        }
    }

    @Test
    void aClosedSlotRefusesCallsAndSwapsButFinishesAcceptedCalls() {
        int open = Tenon.usage().openModels();
        ModelSlot slot = ModelSlot.open(fixtures.path("times2"));
        CompletableFuture<Outputs> accepted = slot.runAsync(x(3));
        slot.close();
        slot.close();

        assertThat(accepted.join().single()).isEqualTo(row(6));
        assertThatIllegalStateException().isThrownBy(() -> slot.run(x(1))).withMessageContaining("slot is closed");
        assertThatIllegalStateException().isThrownBy(() -> slot.swap(fixtures.path("times1")));
        assertThat(slot.runAsync(x(1))).isCompletedExceptionally();
        awaitOpenModels(open);
    }

    @Test
    @Tag("soak")
    void aHundredSwapsUnderLoadLoseNoCallAndLeaveMemoryLevel() {
        System.out.print(LeakCheck.jvm(Swaps.class)
                .arguments(fixtures)
                .run()
                .assertSuccess()
                .stdout());
    }

    private static void awaitOpenModels(int atMost) {
        while (Tenon.usage().openModels() > atMost && !Thread.currentThread().isInterrupted()) {
            Thread.yield();
        }
        assertThat(Tenon.usage().openModels()).isLessThanOrEqualTo(atMost);
    }

    /** Swaps between two versions while threads call the slot in each of three ways. */
    static final class Swaps {
        private final AtomicBoolean running = new AtomicBoolean(true);
        private final AtomicLong calls = new AtomicLong();

        public static void main(String[] arguments) {
            new Swaps().run(Fixtures.valueOf(arguments[0]));
            assertThat(Tenon.usage().openModels()).isZero();
        }

        private void run(Fixtures fixtures) {
            try (ModelSlot slot = ModelSlot.open(fixtures.path("times1"));
                    Batcher batcher = Batcher.open(slot)) {
                List<CompletableFuture<Void>> callers = new ArrayList<>();
                callers.add(caller(1, slot::run));
                callers.add(caller(10, inputs -> slot.runAsync(inputs).join()));
                for (int value : new int[] {100, 1000, 10_000}) {
                    callers.add(caller(value, batcher::run));
                }
                try {
                    LeakCheck.assertFlat("swaps on " + fixtures, Soak.rounds(100, 2000), round -> {
                        int factor = 1 + round % 2;
                        slot.swap(fixtures.path("times" + factor));
                        assertThat(slot.run(x(3)).single()).isEqualTo(row(3 * factor));
                        assertThat(batcher.run(x(3)).single()).isEqualTo(row(3 * factor));
                    });
                } finally {
                    running.set(false);
                }
                callers.forEach(CompletableFuture::join);
                assertThat(calls).hasPositiveValue();
                System.out.printf("%,d calls, none lost%n", calls.get());
            }
        }

        private CompletableFuture<Void> caller(int value, Function<Map<String, Tensor>, Outputs> call) {
            Runnable loop = () -> {
                while (running.get()) {
                    assertThat(call.apply(x(value)).single()).isIn(row(value), row(2 * value));
                    calls.incrementAndGet();
                }
            };
            return CompletableFuture.runAsync(loop, task -> new Thread(task).start());
        }
    }
}
