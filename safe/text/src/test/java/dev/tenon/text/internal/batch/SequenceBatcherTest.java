package dev.tenon.text.internal.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.Tensor;
import dev.tenon.text.internal.tokenizer.EncodedText;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The queue's logic, around a function that returns each sequence's length. A length of 13 fails its call. */
@Timeout(60)
class SequenceBatcherTest {
    private final CompletableFuture<Void> gate = new CompletableFuture<>();
    private final List<List<Integer>> calls = new CopyOnWriteArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private final SequenceBatcher batcher = new SequenceBatcher(this::computeLengths, 1);

    private Tensor computeLengths(Batch batch) {
        List<Integer> lengths = batch.sequences().stream().map(Sequence::length).toList();
        calls.add(lengths);
        gate.join();
        if (lengths.contains(13)) {
            throw new IllegalArgumentException("length 13");
        }
        return Tensor.of(lengths.stream().mapToInt(Integer::intValue).toArray());
    }

    /** Starts a request, and returns once it waits for the gate or in the queue. */
    private Future<Integer> submit(int length) throws InterruptedException {
        int[] ids = new int[length];
        Batch batch = new Batch();
        batch.add(new Sequence(new EncodedText(ids, ids, ids, ids, false), 0));
        FutureTask<Integer> task = new FutureTask<>(() -> batcher.run(batch).getInt(0));
        threads.add(Thread.ofPlatform().daemon().start(task));
        while (threads.getLast().getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        return task;
    }

    @AfterEach
    void openGate() {
        gate.complete(null);
    }

    @Test
    void mergesWaitingRequestsUpToTheTokenLimit() throws Exception {
        List<Future<Integer>> results = List.of(submit(1), submit(2), submit(3), submit(100_000), submit(4));
        openGate();
        for (int i = 0; i < results.size(); i++) {
            assertThat(results.get(i).get())
                    .isEqualTo(List.of(1, 2, 3, 100_000, 4).get(i));
        }
        assertThat(calls).containsExactly(List.of(1), List.of(2, 3), List.of(100_000), List.of(4));
    }

    @Test
    void aFailureReachesOnlyTheRequestThatCausesIt() throws Exception {
        List<Future<Integer>> results = List.of(submit(1), submit(2), submit(13), submit(4));
        openGate();
        assertThat(results.get(1).get()).isEqualTo(2);
        assertThatThrownBy(results.get(2)::get).hasMessageContaining("length 13");
        assertThat(results.get(3).get()).isEqualTo(4);
    }

    @Test
    void anInterruptedRequestLeavesTheQueue() throws Exception {
        List<Future<Integer>> results = List.of(submit(1), submit(2), submit(3));
        threads.get(1).interrupt();
        assertThatThrownBy(results.get(1)::get).hasMessageContaining("cancelled while waiting");
        openGate();
        assertThat(results.get(2).get()).isEqualTo(3);
        assertThat(calls).containsExactly(List.of(1), List.of(3));
    }
}
