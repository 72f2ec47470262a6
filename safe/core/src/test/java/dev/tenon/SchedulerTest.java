package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.scheduler.Cancellation;
import dev.tenon.scheduler.CoreShare;
import dev.tenon.scheduler.Scheduler;
import dev.tenon.scheduler.Task;
import dev.tenon.scheduler.Workload;
import dev.tenon.support.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class SchedulerTest {
    private static final Duration LONG_TIMEOUT = Duration.ofMinutes(1);
    private static final int MAX_WORKER_COUNT = Math.max(16, 2 * Host.CORES);

    private final Workload workload = createWorkload(null);
    private final CompletableFuture<String> end = new CompletableFuture<>();
    private final Semaphore started = new Semaphore(0);
    private final Task<String> blockingTask = (_, _) -> {
        started.release();
        return end.join();
    };

    @AfterEach
    void waitUntilIdle() {
        end.complete("");
        waitUntil(() -> Scheduler.getInFlightCount() + Scheduler.getQueuedCount() == 0);
    }

    @Test
    void callsThatNeverEndBlockNeitherTheirOwnFunctionNorOthers() {
        for (int i = 0; i < Host.CORES; i++) {
            Scheduler.submit(workload, 1, null, blockingTask);
        }
        started.acquireUninterruptibly(Host.CORES);

        assertThat(Scheduler.<String>run(createWorkload(null), 1, LONG_TIMEOUT, (_, _) -> "other"))
                .isEqualTo("other");
        assertThat(Scheduler.<String>run(workload, 1, LONG_TIMEOUT, (_, _) -> "queued"))
                .isEqualTo("queued");
        assertThat(Scheduler.<String>run(workload, 1, null, (_, _) -> "direct")).isEqualTo("direct");
    }

    @Test
    void aLongCallGivesUpItsThreadsWhenOtherCallsStart() {
        Scheduler.runOnCurrentThread(workload, 1, (_, _) -> {
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            return "";
        });

        int threadCount = Scheduler.runOnCurrentThread(workload, 1, (threads, _) -> {
            CoreShare share = CoreShare.findCurrent();
            assertThat(share.getThreadCount()).isEqualTo(threads);
            for (int i = 0; i < Host.CORES; i++) {
                Scheduler.submit(createWorkload(null), 1, null, blockingTask);
            }
            started.acquireUninterruptibly(Host.CORES);
            waitUntil(() -> share.updateThreadCount() == 1);
            return share.getThreadCount();
        });

        assertThat(threadCount).isOne();
        assertThat(CoreShare.findCurrent()).isNull();
    }

    @Test
    void aCallWhoseDeadlinePassesWhileItWaitsNeverStarts() {
        Workload locked = createWorkload(new ReentrantLock());
        Scheduler.submit(locked, 1, null, blockingTask);
        started.acquireUninterruptibly();
        CountingTask task = new CountingTask();

        assertThatThrownBy(() -> Scheduler.run(locked, 1, Duration.ofMillis(30), task))
                .hasFieldOrPropertyWithValue("code", ErrorCode.DEADLINE_EXCEEDED);
        end.complete("");

        waitUntil(() -> task.releaseCount.get() == 1);
        assertThat(task.runCount).hasValue(0);
    }

    @Test
    void abandonedCallsKeepTheirWorkersAndAFullQueueRefusesMore() {
        for (int i = 0; i < MAX_WORKER_COUNT; i++) {
            CompletableFuture<String> abandoned = Scheduler.submit(createWorkload(null), 1, null, blockingTask);
            started.acquireUninterruptibly();
            abandoned.cancel(true);
        }
        CountingTask task = new CountingTask();
        List<CompletableFuture<String>> calls = new ArrayList<>();
        do {
            calls.add(Scheduler.submit(workload, 1, null, task));
        } while (!calls.getLast().isDone());

        assertThat(calls).hasSize(131_072 + 1);
        assertThat(calls.getLast().exceptionNow()).hasFieldOrPropertyWithValue("code", ErrorCode.RESOURCE_EXHAUSTED);
        calls.forEach(call -> call.cancel(true));
        assertThat(task.runCount).hasValue(0);
        assertThat(task.releaseCount).hasValue(calls.size());
    }

    @Test
    void manyVirtualThreadsWithTimeoutsShareAFewWorkers() {
        CountingTask task = new CountingTask();
        try (ExecutorService callers = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 100_000; i++) {
                callers.execute(() -> Scheduler.run(workload, 1, LONG_TIMEOUT, task));
            }
        }

        assertThat(task.runCount).hasValue(100_000);
        assertThat(task.threads).hasSizeLessThanOrEqualTo(MAX_WORKER_COUNT);
    }

    @Test
    void aLongCallLeavesItsVirtualThreadAndAShortOneDoesNot() throws Exception {
        Workload slow = createWorkload(null);
        try (ExecutorService caller = Executors.newVirtualThreadPerTaskExecutor()) {
            caller.submit(() -> {
                        for (int i = 0; i < 5; i++) {
                            assertThat(Scheduler.<Thread>run(slow, 1, null, (_, _) -> {
                                                sleep(5);
                                                return Thread.currentThread();
                                            })
                                            .isVirtual())
                                    .isFalse();
                        }
                        waitUntil(() -> Scheduler.run(
                                workload,
                                1,
                                null,
                                (_, _) -> Thread.currentThread().isVirtual()));
                    })
                    .get();
        }
    }

    @Test
    void fewThreadsEverMakeParallelCallsHoweverManyCall() throws InterruptedException {
        Set<Thread> parallelCallers = ConcurrentHashMap.newKeySet();
        for (int i = 0; i < 20; i++) {
            Thread.ofPlatform().start(() -> {
                Scheduler.run(workload, 1, null, (threads, _) -> {
                    sleep(2);
                    return threads > 1 && parallelCallers.add(Thread.currentThread());
                });
                blockingTask.run(1, Cancellation.NEVER);
            });
            started.acquire();
        }

        assertThat(parallelCallers).hasSizeLessThanOrEqualTo(3);
    }

    @Test
    void aCallGetsOneThreadWhileOtherThreadsKeepTheCoresBusy() {
        for (int i = 0; i < Host.CORES; i++) {
            Thread.ofPlatform().daemon().start(() -> {
                while (!end.isDone()) {
                    Thread.onSpinWait();
                }
            });
        }

        waitUntil(() -> Scheduler.run(createWorkload(null), 1, null, (threads, _) -> threads) == 1);
        assertThat(Scheduler.<Integer>run(createWorkload(null), 1, null, (threads, _) -> threads))
                .isOne();
    }

    @Test
    void anInterruptedCallerWithoutATimeoutGetsItsResultAndStaysInterrupted() {
        Thread.currentThread().interrupt();

        assertThat(Scheduler.<String>run(workload, 1, null, (_, _) -> "ran")).isEqualTo("ran");
        assertThat(Thread.interrupted()).isTrue();
    }

    private static Workload createWorkload(Lock lock) {
        return new Workload("test", Host.CORES, lock, TenonException::of);
    }

    private static void sleep(long millis) {
        new CompletableFuture<>()
                .completeOnTimeout("", millis, TimeUnit.MILLISECONDS)
                .join();
    }

    private static void waitUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
            LockSupport.parkNanos(1_000_000);
        }
    }

    private static final class CountingTask implements Task<String> {
        final AtomicInteger runCount = new AtomicInteger();
        final AtomicInteger releaseCount = new AtomicInteger();
        final Set<Thread> threads = ConcurrentHashMap.newKeySet();

        @Override
        public String run(int threadCount, Cancellation cancellation) {
            runCount.incrementAndGet();
            threads.add(Thread.currentThread());
            return "";
        }

        @Override
        public void release() {
            releaseCount.incrementAndGet();
        }
    }
}
