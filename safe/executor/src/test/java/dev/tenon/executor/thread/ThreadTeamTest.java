package dev.tenon.executor.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThreadTeamTest {
    @Test
    void everyIterationRunsOnceOnNoMoreThreadsThanAllowed() {
        for (int threadCount = 1; threadCount <= 3; threadCount++) {
            Set<Thread> threads = ConcurrentHashMap.newKeySet();
            try (ThreadTeam team = new ThreadTeam(threadCount)) {
                for (int count = 0; count < 200; count++) {
                    AtomicIntegerArray runCounts = new AtomicIntegerArray(count);
                    team.run(count, (index, _) -> {
                        threads.add(Thread.currentThread());
                        runCounts.incrementAndGet(index);
                    });
                    assertThat(IntStream.range(0, count).filter(i -> runCounts.get(i) != 1))
                            .isEmpty();
                }
            }
            assertThat(threads).contains(Thread.currentThread()).hasSizeLessThanOrEqualTo(threadCount);
        }
    }

    @Test
    void aFailureReachesTheCaller() {
        try (ThreadTeam team = new ThreadTeam(2)) {
            assertThatThrownBy(() -> team.run(100, (index, _) -> {
                        if (index == 99) {
                            throw new IllegalStateException("iteration 99");
                        }
                    }))
                    .hasMessage("iteration 99");
        }
    }
}
