package dev.tenon.scheduler;

import dev.tenon.support.Daemons;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The one timer thread, which ends when it is idle. Thread-safe. */
public final class Timers {
    private static final long IDLE_SECONDS = 60;
    private static final ScheduledThreadPoolExecutor EXECUTOR =
            new ScheduledThreadPoolExecutor(1, Daemons.named("tenon-timer-"));

    static {
        EXECUTOR.setRemoveOnCancelPolicy(true);
        EXECUTOR.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        EXECUTOR.allowCoreThreadTimeOut(true);
    }

    private Timers() {}

    /** Runs {@code action}, which must not block, after {@code delayNanos}. */
    public static Future<?> schedule(long delayNanos, Runnable action) {
        return EXECUTOR.schedule(action, delayNanos, TimeUnit.NANOSECONDS);
    }
}
