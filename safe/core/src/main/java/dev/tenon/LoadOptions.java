package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;
import static dev.tenon.support.Checks.requirePositive;

import dev.tenon.support.Host;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** How to load a model. Immutable: each {@code with} method returns a changed copy. */
public final class LoadOptions {
    private static final LoadOptions DEFAULTS = new LoadOptions(new Values());

    private final Values values;

    /** Changed only between being copied and being handed to the constructor. */
    private static final class Values implements Cloneable {
        List<String> tags = List.of("serve");
        List<String> outputs = List.of();
        int threads;

        @Nullable
        Map<String, Tensor> sample;

        Duration tuningBudget = Duration.ofSeconds(10);
        boolean rewrites = true;
        boolean bfloat16;
        boolean int8;
        List<Path> opLibraries = List.of();
        boolean processIsolation;
        long memoryLimit;

        @Override
        public Values clone() {
            try {
                return (Values) super.clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private LoadOptions(Values values) {
        this.values = values;
    }

    /** The options that {@link Model#load(Path)} uses. */
    public static @NotNull LoadOptions defaults() {
        return DEFAULTS;
    }

    /** The tags of the SavedModel graph to load; {@code serve} by default. */
    public @NotNull LoadOptions withTags(@NotNull List<@NotNull String> tags) {
        return changed(copy -> copy.tags = List.copyOf(requireNonNull(tags, "tags")));
    }

    /** See {@link #withTags}. */
    public @NotNull List<@NotNull String> tags() {
        return values.tags;
    }

    /**
     * The tensors that a GraphDef gives, such as {@code top:1}; by default those of the nodes that nothing consumes. A
     * Hugging Face model offers those of {@code last_hidden_state}, {@code pooler_output}, {@code sentence_embedding},
     * {@code logits} and {@code scores} that its weights allow.
     */
    public @NotNull LoadOptions withOutputs(@NotNull List<@NotNull String> outputs) {
        return changed(copy -> copy.outputs = List.copyOf(requireNonNull(outputs, "outputs")));
    }

    /** See {@link #withOutputs}. */
    public @NotNull List<@NotNull String> outputs() {
        return values.outputs;
    }

    /** The most threads that one call uses; 0, the default, means all cores. Calls use fewer as callers multiply. */
    public @NotNull LoadOptions withThreads(int threads) {
        if (threads < 0) {
            throw new IllegalArgumentException("threads must not be negative, but is " + threads);
        }
        return changed(copy -> copy.threads = threads);
    }

    /** See {@link #withThreads}. */
    public int threads() {
        return values.threads;
    }

    /** {@link #threads}, resolved against the cores of this process. */
    public int maxThreads() {
        return values.threads == 0 ? Host.CORES : Math.min(values.threads, Host.CORES);
    }

    /** Typical inputs, with which the load warms the model up and measures which plan is fastest. */
    public @NotNull LoadOptions withSample(@NotNull Map<@NotNull String, @NotNull Tensor> sample) {
        return changed(copy ->
                copy.sample = Collections.unmodifiableMap(new LinkedHashMap<>(requireNonNull(sample, "sample"))));
    }

    /** See {@link #withSample}. */
    public @Nullable Map<@NotNull String, @NotNull Tensor> sample() {
        return values.sample;
    }

    /** How long a load with a sample goes on starting new measurements; 10 seconds by default. */
    public @NotNull LoadOptions withTuningBudget(@NotNull Duration tuningBudget) {
        return changed(copy -> copy.tuningBudget = requirePositive(tuningBudget, "tuningBudget"));
    }

    /** See {@link #withTuningBudget}. */
    public @NotNull Duration tuningBudget() {
        return values.tuningBudget;
    }

    /** Whether the graph may be frozen and rewritten for speed, as it is by default. */
    public @NotNull LoadOptions withRewrites(boolean rewrites) {
        return changed(copy -> copy.rewrites = rewrites);
    }

    /** See {@link #withRewrites}. */
    public boolean rewrites() {
        return values.rewrites;
    }

    /** Whether large {@code float32} products run in bfloat16 on a CPU that has it: faster, but less exact. */
    public @NotNull LoadOptions withBfloat16(boolean bfloat16) {
        return changed(copy -> copy.bfloat16 = bfloat16);
    }

    /** See {@link #withBfloat16}. */
    public boolean bfloat16() {
        return values.bfloat16;
    }

    /** Whether large {@code float32} products run in 8-bit integers, quantized at load: faster, but less exact. */
    public @NotNull LoadOptions withInt8(boolean int8) {
        return changed(copy -> copy.int8 = int8);
    }

    /** See {@link #withInt8}. */
    public boolean int8() {
        return values.int8;
    }

    /** Shared libraries with custom ops that the model needs. They stay loaded until the process ends. */
    public @NotNull LoadOptions withOpLibraries(@NotNull List<@NotNull Path> opLibraries) {
        return changed(copy -> copy.opLibraries = List.copyOf(requireNonNull(opLibraries, "opLibraries")));
    }

    /** See {@link #withOpLibraries}. */
    public @NotNull List<@NotNull Path> opLibraries() {
        return values.opLibraries;
    }

    /**
     * Whether the model runs in a worker process, so that a native fault fails a call and not this JVM, and a timeout
     * always stops the work. It is no sandbox: the worker has this process's privileges.
     */
    public @NotNull LoadOptions withProcessIsolation(boolean processIsolation) {
        return changed(copy -> copy.processIsolation = processIsolation);
    }

    /** See {@link #withProcessIsolation}. */
    public boolean processIsolation() {
        return values.processIsolation;
    }

    /**
     * The most resident memory that the worker process may use, weights included; 0, the default, means no limit. A
     * load or call that needs more throws {@link ErrorCode#RESOURCE_EXHAUSTED}. Requires {@link #withProcessIsolation}.
     */
    public @NotNull LoadOptions withMemoryLimit(long byteCount) {
        if (byteCount < 0) {
            throw new IllegalArgumentException("byteCount must not be negative, but is " + byteCount);
        }
        return changed(copy -> copy.memoryLimit = byteCount);
    }

    /** See {@link #withMemoryLimit}. */
    public long memoryLimit() {
        return values.memoryLimit;
    }

    private LoadOptions changed(Consumer<Values> change) {
        Values copy = values.clone();
        change.accept(copy);
        return new LoadOptions(copy);
    }
}
