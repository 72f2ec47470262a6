package dev.tenon.tensorflow;

import static dev.tenon.raw.tensorflow.EagerApi.TFE_ContextOptionsSetAsync;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_ContextOptionsSetConfig;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_ContextOptionsSetDevicePlacementPolicy;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_DeleteContextOptions;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_NewContext;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_NewContextOptions;

import dev.tenon.raw.tensorflow.TFE_ContextOptions;
import dev.tenon.support.Checks;
import dev.tenon.support.Host;
import dev.tenon.support.Lifetime;
import dev.tenon.tensorflow.internal.ProcessSetup;
import dev.tenon.tensorflow.internal.Protos;
import dev.tenon.tensorflow.internal.Statuses;
import dev.tenon.tensorflow.internal.TensorFlowRuntime;
import dev.tenon.tensorflow.internal.eager.NativeContext;
import java.util.function.Supplier;
import org.jetbrains.annotations.NotNull;
import org.tensorflow.proto.ConfigProto;

/**
 * Options for an {@link EagerContext}: a scope over {@code TFE_ContextOptions}. Each setter changes these options and
 * returns them. Thread-safe. A context takes a copy, so the options may be changed or closed once it is open.
 */
public final class ContextOptions implements AutoCloseable {
    /** TensorFlow aborts when it can't start a thread, and starts some for each device. */
    private static final int MAX_THREADS = 1024;

    private static final int MAX_DEVICES = 64;

    private final TFE_ContextOptions options;
    private final Lifetime lifetime;
    private ConfigProto config = ConfigProto.getDefaultInstance();
    private int threads;

    private ContextOptions(TFE_ContextOptions options) {
        this.options = options;
        this.lifetime =
                Lifetime.open(Lifetime.Kind.OTHER, "ContextOptions", 0, () -> TFE_DeleteContextOptions(options));
    }

    /** TensorFlow's defaults: synchronous, on all cores, with silent copies between devices. */
    public static @NotNull ContextOptions create() {
        TensorFlowRuntime.ensureLoaded();
        return new ContextOptions(TFE_NewContextOptions());
    }

    /** Whether the ops of a scope return at once and run in the background. {@link EagerScope} has the rules. */
    public @NotNull ContextOptions async(boolean enabled) {
        return change(() -> TFE_ContextOptionsSetAsync(options, enabled));
    }

    /** What an op does with an input that is on another device. */
    public @NotNull ContextOptions devicePlacement(@NotNull DevicePlacement policy) {
        // The constants are in the order of their numbers in the C API.
        int code = Checks.requireNonNull(policy, "policy").ordinal();
        return change(() -> TFE_ContextOptionsSetDevicePlacementPolicy(options, code));
    }

    /** The most threads that one op may use, from 1 to 1,024; it gets no more than there are free cores.
     * It overrides the same setting in a {@link #config}. */
    public @NotNull ContextOptions threads(int count) {
        within("threads", count, 1, MAX_THREADS);
        return change(() -> configure(config, count));
    }

    /** A serialized {@code ConfigProto}, in place of any earlier one. */
    public @NotNull ContextOptions config(byte @NotNull [] configProto) {
        ConfigProto parsed =
                Protos.parse(ConfigProto.parser(), Checks.requireNonNull(configProto, "configProto"), "ConfigProto");
        within("intra_op_parallelism_threads", parsed.getIntraOpParallelismThreads(), 0, MAX_THREADS);
        within("inter_op_parallelism_threads", parsed.getInterOpParallelismThreads(), -1, MAX_THREADS);
        within("device_count of CPU", parsed.getDeviceCountOrDefault("CPU", 1), 1, MAX_DEVICES);
        return change(() -> configure(parsed, threads));
    }

    /** Frees the options. Contexts that were opened with them go on working. */
    @Override
    public void close() {
        lifetime.close();
    }

    NativeContext openContext() {
        ProcessSetup.ensureDone();
        return use(() -> {
            int limit = threads > 0 ? threads : config.getIntraOpParallelismThreads();
            return new NativeContext(
                    Statuses.call(status -> TFE_NewContext(options, status)),
                    limit > 0 ? Math.min(limit, Host.CORES) : Host.CORES);
        });
    }

    private void configure(ConfigProto newConfig, int newThreads) {
        ConfigProto.Builder merged = newConfig.toBuilder();
        if (newThreads > 0) {
            merged.setIntraOpParallelismThreads(newThreads);
        }
        byte[] bytes = merged.build().toByteArray();
        Statuses.run(status -> TFE_ContextOptionsSetConfig(options, bytes, bytes.length, status));
        config = newConfig;
        threads = newThreads;
    }

    private ContextOptions change(Runnable change) {
        return use(() -> {
            change.run();
            return this;
        });
    }

    /** The native options have no lock of their own. */
    private <T> T use(Supplier<T> action) {
        synchronized (options) {
            return lifetime.call(action);
        }
    }

    private static void within(String name, int value, int min, int max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(name + " must be from " + min + " to " + max + ", but is " + value);
        }
    }
}
