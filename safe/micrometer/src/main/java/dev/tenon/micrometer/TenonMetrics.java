package dev.tenon.micrometer;

import dev.tenon.CallListener;
import dev.tenon.Tenon;
import dev.tenon.scheduler.Scheduler;
import dev.tenon.serving.Batcher;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jetbrains.annotations.NotNull;

/** Meters for every model in the process. Thread-safe. It records calls from {@link #bindTo} until it is closed. */
public final class TenonMetrics implements MeterBinder, AutoCloseable {
    private final List<CallListener> listeners = new CopyOnWriteArrayList<>();

    /** Records nothing until it is bound. */
    public TenonMetrics() {}

    @Override
    public void bindTo(@NotNull MeterRegistry registry) {
        Gauge.builder("tenon.calls.active", () -> Tenon.usage().callsInFlight())
                .description("Calls that are running")
                .register(registry);
        Gauge.builder("tenon.calls.queued", Scheduler::getQueuedCount)
                .description("Calls that wait for a worker thread")
                .register(registry);
        Gauge.builder("tenon.models.open", () -> Tenon.usage().openModels())
                .description("Models that are loaded")
                .register(registry);
        Gauge.builder("tenon.memory.native", () -> Tenon.usage().nativeBytes())
                .description("Native memory that open models hold")
                .baseUnit(BaseUnits.BYTES)
                .register(registry);
        FunctionCounter.builder("tenon.worker.restarts", Tenon.class, _ -> Tenon.getWorkerRestartCount())
                .description("Restarts of the worker processes of isolated models")
                .register(registry);
        CallListener listener = new CallRecorder(registry);
        listeners.add(listener);
        CallListener.add(listener);
    }

    /** Meters for the queue of a batcher, with the tag {@code name}. They don't keep the batcher reachable. */
    public static @NotNull MeterBinder forBatcher(@NotNull String name, @NotNull Batcher batcher) {
        Tags tags = Tags.of("name", name);
        return registry -> {
            Gauge.builder(
                            "tenon.batcher.queued",
                            batcher,
                            source -> source.stats().waiting())
                    .description("Requests that wait for a batch")
                    .tags(tags)
                    .register(registry);
            FunctionCounter.builder(
                            "tenon.batcher.rejected",
                            batcher,
                            source -> source.stats().rejected())
                    .description("Requests that found the queue full")
                    .tags(tags)
                    .register(registry);
        };
    }

    @Override
    public void close() {
        listeners.forEach(CallListener::remove);
        listeners.clear();
    }

    private static final class CallRecorder implements CallListener {
        private final MeterRegistry registry;
        private final Map<Key, Meters> meters = new ConcurrentHashMap<>();

        private record Key(String model, String function, boolean succeeded) {}

        private record Meters(Timer latency, DistributionSummary batchSize) {}

        CallRecorder(MeterRegistry registry) {
            this.registry = registry;
        }

        @Override
        public void onCompleted(CompletedCall call) {
            Meters target = meters.computeIfAbsent(
                    new Key(call.model(), call.function(), call.succeeded()), this::createMeters);
            target.latency().record(call.duration());
            target.batchSize().record((double) call.batchSize());
        }

        private Meters createMeters(Key key) {
            Tags tags = Tags.of("model", key.model(), "function", key.function());
            return new Meters(
                    Timer.builder("tenon.calls")
                            .description("The latency of model calls, with their time in the scheduler's queue")
                            .tags(tags.and("outcome", key.succeeded() ? "success" : "error"))
                            .register(registry),
                    DistributionSummary.builder("tenon.batch.size")
                            .description("The rows in the first input of model calls")
                            .tags(tags)
                            .register(registry));
        }
    }
}
