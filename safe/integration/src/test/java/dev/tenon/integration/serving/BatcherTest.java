package dev.tenon.integration.serving;

import static dev.tenon.integration.serving.Fixtures.burst;
import static dev.tenon.integration.serving.Fixtures.filled;
import static dev.tenon.integration.serving.Fixtures.row;
import static dev.tenon.integration.serving.Fixtures.untilJoined;
import static dev.tenon.integration.serving.Fixtures.x;
import static dev.tenon.testing.TensorAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ErrorCode;
import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.serving.BatchOptions;
import dev.tenon.serving.BatchStats;
import dev.tenon.serving.Batcher;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BatcherTest extends OnRowsModel {
    private static final Map<String, Tensor> ENDLESS = Map.of("x", row(1), "count", Tensor.scalar(Long.MAX_VALUE));
    private static final BatchOptions ONE_SECOND = BatchOptions.defaults().withTimeout(Duration.ofSeconds(1));

    @Test
    void eachRequestGetsItsOwnRowsWhateverTheirNumberAndWidth() {
        try (Batcher batcher =
                Batcher.open(model.defaultFunction(), BatchOptions.defaults().withMaxRows(16))) {
            int[] rows = {1, 3, 1, 0, 2, 40, 1};
            untilJoined(batcher, 500, () -> {
                var results = burst(batcher, 100, i -> Map.of("x", filled(i, rows[i % 7], 2 + i % 3)));
                for (int i = 0; i < 100; i++) {
                    assertThat(results.get(i).join().single()).isEqualTo(filled(2 * i + 1, rows[i % 7], 2 + i % 3));
                }
            });
        }
    }

    @Test
    void rowsOfCorpusModelsMatchPython() {
        List<CorpusCase> cases = fixtures == Fixtures.TENSORFLOW
                ? List.of(Corpus.tensorflow("digits_mlp"), Corpus.tensorflow("ranking"))
                : List.of(Corpus.torch("digits_mlp"), Corpus.torch("export_mlp"), Corpus.torch("export_keywords"));
        for (CorpusCase subject : cases) {
            Map<String, Tensor> inputs = subject.firstCall().inputs();
            Map<String, Tensor> expected = subject.firstCall().expected();
            long rows = expected.values().iterator().next().dim(0);
            try (Model real = subject.load();
                    Batcher batcher = Batcher.open(real.defaultFunction())) {
                untilJoined(batcher, 500, () -> {
                    var results = burst(batcher, 50, i -> rowOf(inputs, i % rows));
                    for (int i = 0; i < 50; i++) {
                        assertClose(results.get(i).join(), rowOf(expected, i % rows), 1e-4, 1e-4);
                    }
                });
            }
        }
    }

    @Test
    void aLoneRequestRunsWithoutCompany() {
        try (Batcher batcher = Batcher.open(model.defaultFunction())) {
            for (int i = 0; i < 5; i++) {
                assertThat(batcher.run(x(i)).single()).isEqualTo(row(2 * i + 1));
            }
            assertThat(batcher.stats()).isEqualTo(new BatchStats(0, 5, 5, 0, null));
        }
    }

    @Test
    void theModelSeesJoinedRowsUpToTheLimit() {
        BatchOptions options = BatchOptions.defaults().withMaxRows(5).withRowCheck(false);
        List<Float> sizes = new ArrayList<>();
        try (Batcher batcher = Batcher.open(model.function("batch_size"), options)) {
            while (!sizes.contains(5f)) {
                burst(batcher, 50, Fixtures::x)
                        .forEach(result -> sizes.add(result.join().single().getFloat(0, 0)));
            }
        }
        assertThat(sizes).allMatch(size -> size <= 5);
    }

    @Test
    void onlyRequestsWithEqualScalarsShareABatch() {
        try (Batcher batcher = Batcher.open(model.function("scaled"))) {
            untilJoined(batcher, 200, () -> {
                var results = burst(batcher, 60, i -> Map.of("x", row(i), "factor", Tensor.scalar((float) (i % 3))));
                for (int i = 0; i < 60; i++) {
                    assertThat(results.get(i).join().single()).isEqualTo(row(i * (i % 3)));
                }
            });
        }
    }

    @Test
    void aRequestThatFailsInTheModelFailsAlone() {
        try (Batcher batcher = Batcher.open(model.function("not_negative"))) {
            untilJoined(batcher, 100, () -> {
                var results = burst(batcher, 50, i -> x(i % 17 == 5 ? -1 : i));
                for (int i = 0; i < 50; i++) {
                    if (i % 17 == 5) {
                        assertThatThrownBy(results.get(i)::join).hasMessageContaining("x must not be negative");
                    } else {
                        assertThat(results.get(i).join().single()).isEqualTo(row(i));
                    }
                }
            });
        }
    }

    @Test
    void badInputsNeverReachTheQueue() {
        try (Batcher batcher = Batcher.open(model.function("added"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> batcher.run(x(1)))
                    .withMessageContaining("missing input 'y'");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> batcher.run(Map.of("x", filled(1, 1, 4), "y", filled(1, 3, 4))))
                    .withMessageContainingAll("same number of rows", "'x' is float32[1, 4]", "'y' is float32[3, 4]");
            assertThat(batcher.submit(null)).isCompletedExceptionally();
            assertThat(batcher.stats().requests()).isZero();
        }
    }

    @Test
    void theCallerMayReuseItsMap() {
        try (Batcher batcher = Batcher.open(model.defaultFunction())) {
            Map<String, Tensor> reused = new HashMap<>();
            List<CompletableFuture<Outputs>> results = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                reused.put("x", row(i));
                results.add(batcher.submit(reused));
            }
            for (int i = 0; i < 100; i++) {
                assertThat(results.get(i).join().single()).isEqualTo(row(2 * i + 1));
            }
        }
    }

    @Test
    void aFullQueueRefusesAndACancelledRequestFreesItsPlace() {
        try (Batcher batcher = Batcher.open(model.function("slow"), ONE_SECOND.withQueueCapacity(3))) {
            CompletableFuture<Outputs> running = batcher.submit(ENDLESS);
            while (batcher.stats().batches() == 0) {
                Thread.yield();
            }
            var waiting = burst(batcher, 3, i -> Map.of("x", row(i), "count", Tensor.scalar(2L)));
            CompletableFuture<Outputs> refused = batcher.submit(ENDLESS);
            waiting.get(1).cancel(true);
            CompletableFuture<Outputs> admitted = batcher.submit(Map.of("x", row(7), "count", Tensor.scalar(2L)));

            assertFailsWith(refused, ErrorCode.RESOURCE_EXHAUSTED, "the queue is full");
            assertFailsWith(running, ErrorCode.DEADLINE_EXCEEDED, "timed out");
            assertThat(waiting.get(2).join().single()).isEqualTo(row(2));
            assertThat(admitted.join().single()).isEqualTo(row(7));
            assertThat(batcher.stats()).isEqualTo(new BatchStats(0, 4, 2, 1, null));
        }
    }

    @Test
    void closeAnswersEveryAcceptedRequestEvenWhenInterrupted() {
        Batcher batcher =
                Batcher.open(model.function("slow"), BatchOptions.defaults().withMaxRows(8));
        var results = burst(batcher, 200, i -> Map.of("x", row(i), "count", Tensor.scalar(20L)));

        Thread.currentThread().interrupt();
        batcher.close();

        assertThat(Thread.interrupted()).isTrue();
        for (int i = 0; i < 200; i++) {
            assertThat(results.get(i).getNow(null).single()).isEqualTo(row(i));
        }
        assertThatIllegalStateException().isThrownBy(() -> batcher.run(ENDLESS)).withMessageContaining("is closed");
        batcher.close();
    }

    @Test
    void requestsFailWhenTheModelClosesFirst() {
        Model own = fixtures.rows();
        try (Batcher batcher = Batcher.open(own.defaultFunction())) {
            own.close();
            burst(batcher, 20, Fixtures::x)
                    .forEach(result -> assertThatThrownBy(result::join)
                            .hasCauseInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("is closed"));
        }
    }

    @Test
    void callbacksThatBlockHoldUpNobody() throws InterruptedException {
        int count = 20;
        CountDownLatch blocked = new CountDownLatch(count);
        CompletableFuture<Void> release = new CompletableFuture<>();
        try (Batcher batcher = Batcher.open(model.function("slow"))) {
            Thread test = Thread.currentThread();
            while (blocked.getCount() > 0) {
                var results = burst(batcher, count, i -> Map.of("x", row(i), "count", Tensor.scalar(200L)));
                CountDownLatch entered = new CountDownLatch(count);
                results.forEach(result -> result.thenRun(() -> {
                    // A callback that is added too late runs at once, on the thread that adds it.
                    boolean late = Thread.currentThread() == test;
                    if (!late) {
                        blocked.countDown();
                    }
                    entered.countDown();
                    if (!late) {
                        release.join();
                    }
                }));
                entered.await();
            }
            assertThat(batcher.run(Map.of("x", row(3), "count", Tensor.scalar(1L)))
                            .single())
                    .isEqualTo(row(-3));
        } finally {
            release.complete(null);
        }
    }

    @Test
    void aCallbackMayWaitForAnotherRequestAndCloseTheBatcher() {
        Batcher batcher = Batcher.open(model.function("slow"));
        Tensor count = Tensor.scalar(1001L);
        CompletableFuture<Tensor> twice = batcher.submit(Map.of("x", row(5), "count", count))
                .thenApply(once -> {
                    try (batcher) {
                        return batcher.run(Map.of("x", once.single(), "count", count))
                                .single();
                    }
                });

        assertThat(twice.join()).isEqualTo(row(5));
        assertThat(batcher.submit(ENDLESS)).isCompletedExceptionally();
    }

    @Test
    void closeWhileThreadsSubmitLosesNoRequest() throws InterruptedException {
        for (int round = 0; round < 30; round++) {
            Batcher batcher = Batcher.open(model.defaultFunction());
            AtomicInteger refusedAsClosed = new AtomicInteger();
            List<Thread> callers = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                int value = i;
                callers.add(new Thread(() -> {
                    try {
                        while (batcher.run(x(value)).single().equals(row(2 * value + 1))) {
                            Thread.onSpinWait();
                        }
                    } catch (IllegalStateException e) {
                        refusedAsClosed.incrementAndGet();
                    }
                }));
            }
            callers.forEach(Thread::start);
            Thread.sleep(round % 4);
            batcher.close();
            for (Thread caller : callers) {
                caller.join();
            }
            assertThat(refusedAsClosed).hasValue(4);
        }
    }

    private static void assertFailsWith(CompletableFuture<?> result, ErrorCode code, String message) {
        assertThatThrownBy(result::join)
                .cause()
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        TenonException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    private static Map<String, Tensor> rowOf(Map<String, Tensor> tensors, long row) {
        Map<String, Tensor> one = new LinkedHashMap<>();
        tensors.forEach((name, tensor) -> one.put(name, tensor.rank() == 0 ? tensor : tensor.slice(row, row + 1)));
        return one;
    }
}
