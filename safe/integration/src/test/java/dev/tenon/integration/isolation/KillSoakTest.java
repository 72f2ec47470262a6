package dev.tenon.integration.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Model;
import dev.tenon.RunOptions;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Footprint;
import dev.tenon.testing.Soak;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kills a worker again and again under load. */
@Tag("soak")
class KillSoakTest {
    @Test
    void killsGiveNoWrongResultNoHungCallAndNoLeak() {
        ChildJvm.Exit exit = ChildJvm.of(Program.class)
                .flags("-Xms48m", "-Xmx48m", "-XX:+AlwaysPreTouch")
                .flags("-Dtenon.worker.jvmOptions=-XX:TieredStopAtLevel=1")
                .timeLimit(Duration.ofHours(Soak.rounds(1, 2)))
                .run()
                .assertSuccess();

        System.out.print(exit.stdout());
        assertThat(exit.temporaryFiles()).isEmpty();
    }

    static final class Program {
        private static final int CALLER_COUNT = 4;
        private static final long MAX_GROWTH_BYTES = 10 << 20;
        private static final RunOptions TIMED = RunOptions.defaults().withTimeout(Duration.ofMinutes(5));

        private final Model model = Model.load(FaultCase.getPath("torch/model.pt"), Workers.ISOLATED);
        private final AtomicLongArray resultCounts = new AtomicLongArray(CALLER_COUNT);
        private final AtomicLong failureCount = new AtomicLong();
        private final Random random = new Random(0);
        private volatile boolean isDone;

        public static void main(String[] arguments) throws Exception {
            new Program().run(Soak.rounds(2, 1000));
            assertThat(Workers.findAll(ProcessHandle.current())).isEmpty();
            assertThat(Workers.findOwnDirectories()).isEmpty();
        }

        private void run(int killCount) throws Exception {
            try (model;
                    ExecutorService pool = Executors.newCachedThreadPool()) {
                List<Future<?>> callers = IntStream.range(0, CALLER_COUNT)
                        .<Future<?>>mapToObj(index -> pool.submit(() -> callRepeatedly(index)))
                        .toList();
                try {
                    int warmUpCount = killCount / 10 + 1;
                    killRepeatedly(warmUpCount, callers);
                    Footprint before = Footprint.now();
                    killRepeatedly(killCount - warmUpCount, callers);
                    report(killCount, Footprint.now().minus(before));
                } finally {
                    isDone = true;
                }
                for (Future<?> caller : callers) {
                    caller.get();
                }
            }
        }

        /** Every caller must get a result from every worker, so a hung call fails the test. */
        private void killRepeatedly(int killCount, List<Future<?>> callers) throws Exception {
            for (int i = 0; i < killCount; i++) {
                waitForResults(callers);
                Thread.sleep(random.nextInt(5));
                Workers.kill(Workers.findOnly());
            }
            waitForResults(callers);
        }

        private void waitForResults(List<Future<?>> callers) throws Exception {
            for (int index = 0; index < CALLER_COUNT; index++) {
                int callerIndex = index;
                long target = resultCounts.get(index) + 2; // The first may be from the previous worker.
                Future<?> caller = callers.get(index);
                Workers.waitUntil(
                        "caller " + index + " has a result",
                        () -> resultCounts.get(callerIndex) >= target || caller.isDone());
                if (caller.isDone()) {
                    caller.get();
                }
            }
        }

        /** Each call has its own values, and the model doubles the first and the third. */
        private void callRepeatedly(int index) {
            for (int sequence = 0; !isDone; sequence = (sequence + 1) % (1 << 20)) {
                Map<String, Tensor> inputs = Map.of(
                        "x", Tensor.of(new float[] {index, -1, sequence, -1}),
                        "stride", Tensor.scalar(2L),
                        "step_count", Tensor.scalar(100L));
                try {
                    Tensor result = model.run(inputs, index == 0 ? TIMED : RunOptions.defaults())
                            .single();
                    assertThat(result).isEqualTo(Tensor.of(new float[] {2 * index, 2 * sequence}));
                    resultCounts.incrementAndGet(index);
                } catch (TenonException e) {
                    assertThat(e).hasMessageContaining("SIGKILL");
                    failureCount.incrementAndGet();
                }
            }
        }

        private void report(int killCount, Footprint growth) {
            long resultCount = IntStream.range(0, CALLER_COUNT)
                    .mapToLong(resultCounts::get)
                    .sum();
            System.out.printf(
                    "%d kills, %d right results, %d failed calls; growth: %s%n",
                    killCount, resultCount, failureCount.get(), growth);
            assertThat(Tenon.getWorkerRestartCount()).isEqualTo(killCount);
            assertThat(failureCount.get()).isLessThanOrEqualTo(killCount);
            assertThat(Workers.findAll(ProcessHandle.current())).hasSize(1);
            assertThat(growth.rssBytes()).isLessThan(MAX_GROWTH_BYTES);
            // The callers decide how many connections are open: three descriptors each.
            assertThat(growth.descriptors()).isLessThanOrEqualTo(3 * CALLER_COUNT);
            assertThat(growth.threads()).isLessThanOrEqualTo(CALLER_COUNT);
            assertThat(growth.temporaryFiles()).isZero();
        }
    }
}
