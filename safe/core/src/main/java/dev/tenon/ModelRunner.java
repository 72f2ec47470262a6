package dev.tenon;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jetbrains.annotations.NotNull;

/**
 * A model's functions, bound to one copy of its state: that of the {@link Model} itself, or of a {@link Session}.
 *
 * <p>Thread-safe. Calls throw {@link IllegalStateException} once that model or session is closed.
 */
public abstract sealed class ModelRunner permits Model, Session {
    final FunctionTable functions;

    ModelRunner(FunctionTable functions) {
        this.functions = functions;
    }

    /** Every signature or method, in a stable order. */
    public @NotNull List<@NotNull ModelFunction> functions() {
        return functions.getAll();
    }

    /**
     * The signature or method of that name.
     *
     * @throws IllegalArgumentException if there is none, listing the names
     */
    public @NotNull ModelFunction function(@NotNull String name) {
        return functions.get(name);
    }

    /**
     * The function that {@link #run} calls: {@code serving_default}, {@code forward}, or the only one.
     *
     * @throws IllegalArgumentException if there is no such function, listing the names
     */
    public @NotNull ModelFunction defaultFunction() {
        return functions.getDefault();
    }

    /** Runs the default function; see {@link ModelFunction#run(Map)}. */
    public @NotNull Outputs run(@NotNull Map<@NotNull String, @NotNull Tensor> inputs) {
        return defaultFunction().run(inputs);
    }

    /** Runs the default function; see {@link ModelFunction#run(Map, RunOptions)}. */
    public @NotNull Outputs run(@NotNull Map<@NotNull String, @NotNull Tensor> inputs, @NotNull RunOptions options) {
        return defaultFunction().run(inputs, options);
    }

    /** Runs the default function; see {@link ModelFunction#runAsync(Map)}. Pending calls run in no fixed order. */
    public @NotNull CompletableFuture<@NotNull Outputs> runAsync(
            @NotNull Map<@NotNull String, @NotNull Tensor> inputs) {
        return runAsync(inputs, RunOptions.defaults());
    }

    /** Runs the default function; see {@link ModelFunction#runAsync(Map, RunOptions)}. */
    public @NotNull CompletableFuture<@NotNull Outputs> runAsync(
            @NotNull Map<@NotNull String, @NotNull Tensor> inputs, @NotNull RunOptions options) {
        try {
            return defaultFunction().runAsync(inputs, options);
        } catch (IllegalArgumentException | IllegalStateException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
