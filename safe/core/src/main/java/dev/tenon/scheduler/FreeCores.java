package dev.tenon.scheduler;

import dev.tenon.support.Host;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Estimates the cores that nothing but Tenon's calls is using, from samples of the runnable threads. A parallel call
 * that takes more waits at each barrier for a descheduled thread. Thread-safe.
 *
 * <p>The timer samples while calls run, when the runnable threads less the calls' own are a lower bound of the others.
 * A caller samples after a pause, when that difference is exact.
 */
final class FreeCores {
    private static final long SAMPLE_INTERVAL_NANOS = 10_000_000;
    private static final long RECENT_INTERVAL_NANOS = 1_500_000;
    private static final long STALE_NANOS = 10 * SAMPLE_INTERVAL_NANOS;

    /** After a call its native threads spin for less than this. */
    private static final long SPIN_NANOS = 5_000_000;

    /** A thread that has just woken the caller is asleep after this. */
    private static final long CONFIRMATION_NANOS = 60_000;

    private static final int SAMPLE_COUNT = 8;

    /** The estimate ignores this fraction of the samples, the lowest, and so a brief spike. */
    private static final int IGNORED_DIVISOR = 3;

    private final AtomicInteger threadsInUse = new AtomicInteger();
    private volatile int freeCount = Host.CORES;
    private volatile long lastSampleTime = System.nanoTime() - 2 * STALE_NANOS;
    private volatile long lastParallelCallEnd = lastSampleTime;
    private volatile long lastRequestTime;
    private volatile boolean isSampling;

    private final int[] samples = new int[SAMPLE_COUNT];
    private long sampleCount;

    private volatile int recentCount = Host.CORES;
    private volatile long recentTime = lastSampleTime;
    private int latestSample;
    private int earlierSample;

    /** At least 1. */
    int estimate() {
        if (!RunnableThreads.isAvailable()) {
            return Host.CORES;
        }
        long now = System.nanoTime();
        lastRequestTime = now;
        if (!isSampling) {
            startSampling();
        }
        if (now - lastSampleTime > SAMPLE_INTERVAL_NANOS
                && now - lastParallelCallEnd > SPIN_NANOS
                && threadsInUse.get() == 0) {
            int sample = RunnableThreads.countFreeCores(0, false);
            while (sample < freeCount && System.nanoTime() - now < CONFIRMATION_NANOS) {
                sample = Math.max(sample, RunnableThreads.countFreeCores(0, false));
            }
            addSample(sample);
        }
        return freeCount;
    }

    /**
     * The median of the latest three samples of {@link #sampleInCall}. It follows the load within milliseconds, which
     * suits a call that can give a thread up as quickly.
     */
    int estimateRecent() {
        return System.nanoTime() - recentTime > STALE_NANOS ? freeCount : recentCount;
    }

    /** Samples on the thread of a running call, unless another has just done so. */
    void sampleInCall() {
        if (RunnableThreads.isAvailable() && System.nanoTime() - recentTime > RECENT_INTERVAL_NANOS) {
            addRecentSample(Math.clamp(RunnableThreads.countFreeCores(threadsInUse.get() - 1, false), 1, Host.CORES));
        }
    }

    private synchronized void addRecentSample(int sample) {
        long now = System.nanoTime();
        if (now - recentTime > STALE_NANOS) {
            latestSample = sample;
            earlierSample = freeCount;
        }
        recentCount = Math.clamp(sample, Math.min(latestSample, earlierSample), Math.max(latestSample, earlierSample));
        earlierSample = latestSample;
        latestSample = sample;
        recentTime = now;
    }

    int getThreadsInUse() {
        return threadsInUse.get();
    }

    void addThreads(int count) {
        threadsInUse.addAndGet(count);
    }

    void removeThreads(int count) {
        if (count > 1) {
            lastParallelCallEnd = System.nanoTime();
        }
        threadsInUse.addAndGet(-count);
    }

    private synchronized void startSampling() {
        if (!isSampling) {
            isSampling = true;
            var _ = Timers.schedule(SAMPLE_INTERVAL_NANOS, this::sampleOnTimer);
        }
    }

    private void sampleOnTimer() {
        int ownCount = threadsInUse.get();
        if (ownCount > 0) {
            addSample(RunnableThreads.countFreeCores(ownCount, true));
        }
        isSampling = false;
        if (ownCount > 1 || System.nanoTime() - lastRequestTime < STALE_NANOS) {
            startSampling();
        }
    }

    private synchronized void addSample(int sample) {
        long now = System.nanoTime();
        if (now - lastSampleTime > STALE_NANOS) {
            sampleCount = 0;
        }
        samples[(int) (sampleCount++ % SAMPLE_COUNT)] = sample;
        int[] sorted = Arrays.copyOf(samples, (int) Math.min(sampleCount, SAMPLE_COUNT));
        Arrays.sort(sorted);
        freeCount = Math.clamp(sorted[sorted.length / IGNORED_DIVISOR], 1, Host.CORES);
        lastSampleTime = now;
    }
}
