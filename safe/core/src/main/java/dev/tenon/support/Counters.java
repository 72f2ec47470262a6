package dev.tenon.support;

import java.util.concurrent.atomic.AtomicLong;

/** Process-wide event counts, which providers increment and {@code Tenon} reports. Thread-safe. */
public final class Counters {
    public static final AtomicLong WORKER_RESTARTS = new AtomicLong();

    private Counters() {}
}
