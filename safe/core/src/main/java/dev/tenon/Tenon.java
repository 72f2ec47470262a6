package dev.tenon;

import dev.tenon.scheduler.Scheduler;
import dev.tenon.support.Counters;
import dev.tenon.support.Lifetime;
import java.util.List;
import org.jetbrains.annotations.NotNull;

/** The state of the library in this process. Thread-safe. */
public final class Tenon {
    private Tenon() {}

    /** What is alive right now. Cheap enough for a metrics gauge. */
    public static @NotNull Usage usage() {
        return new Usage(
                Lifetime.Kind.MODEL.alive(),
                Lifetime.Kind.CONTEXT.alive(),
                Scheduler.getInFlightCount(),
                Lifetime.nativeBytes());
    }

    /** How many worker processes of isolated models have been started to replace one that ended. Never decreases. */
    public static long getWorkerRestartCount() {
        return Counters.WORKER_RESTARTS.get();
    }

    /**
     * Extracts and loads the runtime of a format now, and not at the first {@link Model#load}.
     *
     * @throws TenonException with {@link ErrorCode#RUNTIME_UNAVAILABLE}, the cause and the fix
     */
    public static @NotNull RuntimeInfo start(@NotNull ModelFormat format) {
        return Backends.find(format)
                .orElseThrow(() -> Backends.createMissingError(format))
                .start();
    }

    /** The formats whose runtime is on the class path. Loads nothing native. */
    public static @NotNull List<@NotNull ModelFormat> formats() {
        return List.of(ModelFormat.values()).stream()
                .filter(format -> Backends.find(format).isPresent())
                .toList();
    }
}
