package dev.tenon.scheduler;

/** Why the scheduler gave up a call. Immutable; {@code TenonException.of} converts it. */
public record Rejection(Reason reason, String message) {
    /** The kinds of rejection. */
    public enum Reason {
        QUEUE_FULL,
        TIMED_OUT,
        CANCELLED
    }
}
