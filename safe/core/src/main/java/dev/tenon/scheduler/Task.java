package dev.tenon.scheduler;

/**
 * The work of one call.
 *
 * @param <T> its result
 */
@FunctionalInterface
public interface Task<T> {
    /** Runs at most once, on any thread, and uses at most {@code threads} threads. */
    T run(int threads, Cancellation cancellation);

    /** Runs exactly once: after {@link #run} has ended, or when it is certain never to start. */
    default void release() {}
}
