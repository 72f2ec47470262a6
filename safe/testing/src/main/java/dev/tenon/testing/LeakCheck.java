package dev.tenon.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/**
 * Shows that repeating something leaves the process no larger. A test starts {@link #jvm}, whose main method calls
 * {@link #assertFlat}: with the heap fixed and touched in advance, any growth is native.
 */
public final class LeakCheck {
    private static final long MAX_GROWTH = 10_000_000;
    /** On a busy machine an elastic pool adds a dozen threads, and keeps them for a minute. */
    private static final int MAX_SPARE_THREADS = 32;

    private static final int MAX_WAITS = 100;
    private static final long WAIT_NANOS = 100_000_000;

    private LeakCheck() {}

    public static ChildJvm jvm(Class<?> mainClass) {
        return ChildJvm.of(mainClass).flags("-Xms192m", "-Xmx192m", "-XX:+AlwaysPreTouch");
    }

    /** Warms up for a fifth of the rounds, runs them all, prints the growth and asserts that it is under 10 MB. */
    public static Footprint assertFlat(String label, int rounds, IntConsumer round) {
        return assertFlat(label, rounds / 5, rounds, MAX_GROWTH, round);
    }

    public static Footprint assertFlat(String label, int warmUp, int rounds, long maxBytes, IntConsumer round) {
        // Always well below the count that a thread left by each round would give.
        int spareThreads = Math.min(MAX_SPARE_THREADS, Math.max(4, rounds / 3));
        Footprint before = after(0, warmUp, round);
        Footprint growth = after(warmUp, warmUp + rounds, round).minus(before);
        // On a busy machine, threads that have finished take a while to go.
        for (int wait = 0; wait < MAX_WAITS && growth.threads() > spareThreads; wait++) {
            LockSupport.parkNanos(WAIT_NANOS);
            growth = Footprint.now().minus(before);
        }
        System.out.printf(
                Locale.ROOT,
                "%s: %,d rounds, RSS %+.1f MB, threads %+d, descriptors %+d, temporary files %+d%n",
                label,
                rounds,
                growth.rssBytes() / 1e6,
                growth.threads(),
                growth.descriptors(),
                growth.temporaryFiles());
        assertThat(growth.rssBytes()).as("RSS growth of %s", label).isLessThan(maxBytes);
        assertThat(growth.threads()).as("new threads of %s", label).isLessThanOrEqualTo(spareThreads);
        assertThat(growth.descriptors()).as("new descriptors of %s", label).isLessThanOrEqualTo(1);
        assertThat(growth.temporaryFiles()).as("new files of %s", label).isLessThanOrEqualTo(0);
        return growth;
    }

    private static Footprint after(int from, int to, IntConsumer round) {
        for (int i = from; i < to; i++) {
            round.accept(i);
        }
        return Footprint.now();
    }
}
