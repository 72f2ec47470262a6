package dev.tenon.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class LifetimePropertyTest {
    private final AtomicInteger frees = new AtomicInteger();

    private Lifetime open() {
        frees.set(0);
        return Lifetime.open(Lifetime.Kind.OTHER, "The thing", 0, frees::incrementAndGet);
    }

    @Example
    void theLastUserFrees() {
        Lifetime lifetime = open();
        lifetime.acquire();
        lifetime.close();
        lifetime.close();

        assertThat(frees).hasValue(0);
        assertThatIllegalStateException().isThrownBy(lifetime::acquire).withMessage("The thing is closed");
        lifetime.release();
        assertThat(frees).hasValue(1);
    }

    /** Each thread uses the lifetime some number of times, and then closes it. */
    @Property(seed = "1", tries = 200)
    void underRacesItIsFreedOnceAndNeverWhileInUse(
            @ForAll @Size(min = 2, max = 6) List<@IntRange(max = 2000) Integer> uses) throws Exception {
        Lifetime lifetime = open();
        CyclicBarrier start = new CyclicBarrier(uses.size());
        List<Callable<Integer>> threads = new ArrayList<>();
        for (int count : uses) {
            threads.add(() -> {
                start.await();
                int freesSeenInUse = 0;
                for (int i = 0; i < count && lifetime.tryAcquire(); i++) {
                    Thread.onSpinWait();
                    freesSeenInUse += frees.get();
                    lifetime.release();
                }
                lifetime.close();
                return freesSeenInUse;
            });
        }
        ExecutorService pool = Executors.newFixedThreadPool(uses.size());
        try {
            for (Future<Integer> seen : pool.invokeAll(threads)) {
                assertThat(seen.get()).isZero();
            }
        } finally {
            pool.shutdown();
        }
        assertThat(frees).hasValue(1);
        assertThat(lifetime.tryAcquire()).isFalse();
    }
}
