package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Executable;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Signature;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.scheduler.Scheduler;
import dev.tenon.scheduler.Task;
import dev.tenon.scheduler.Workload;
import dev.tenon.support.Lifetime;
import dev.tenon.support.Names;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * One signature or method of a {@link Model}: it maps named inputs to named outputs.
 *
 * <p>Thread-safe. It belongs to its model and needs no closing; calls throw {@link IllegalStateException} once the
 * model is closed.
 */
public final class ModelFunction {
    private final String modelName;
    private final String label;
    private final Executable executable;
    private final Signature signature;
    private final InputBinder binder;
    private final Lifetime lifetime;
    private final Workload workload;

    /** {@code lock} is held during a call, unless it is null. */
    ModelFunction(String modelName, Executable executable, Lifetime lifetime, int maxThreads, @Nullable Lock lock) {
        this.modelName = modelName;
        this.executable = executable;
        this.signature = executable.signature();
        this.label = "Model " + modelName + ", function " + Names.quote(signature.name());
        this.binder = new InputBinder(signature.inputs());
        this.lifetime = lifetime;
        this.workload = new Workload(label, maxThreads, lock, TenonException::of);
    }

    /** The name of the signature or method. */
    public @NotNull String name() {
        return signature.name();
    }

    /** The name, dtype and shape of each input. */
    public @NotNull List<@NotNull TensorSpec> inputs() {
        return signature.inputs();
    }

    /** The name, dtype and shape of each output. */
    public @NotNull List<@NotNull TensorSpec> outputs() {
        return signature.outputs();
    }

    /** Whether a call may change the model, as a training step or a counter does. */
    public boolean changesState() {
        return signature.changesState();
    }

    /** How the function is run, and why. */
    public @NotNull Plan plan() {
        return executable.plan();
    }

    /**
     * Runs the function and waits for it.
     *
     * @throws IllegalArgumentException if the inputs don't match {@link #inputs}
     * @throws TenonException if the model fails
     */
    public @NotNull Outputs run(@NotNull Map<@NotNull String, @NotNull Tensor> inputs) {
        return run(inputs, RunOptions.defaults());
    }

    /** Like {@link #run(Map)}. A timeout counts from now, so it includes any wait for a core. */
    public @NotNull Outputs run(@NotNull Map<@NotNull String, @NotNull Tensor> inputs, @NotNull RunOptions options) {
        Arguments arguments = admit(inputs, options);
        return Scheduler.run(workload, arguments.elementCount(), options.timeout(), new Call(arguments));
    }

    /**
     * Runs the function on a bounded pool of platform threads. Cancelling the future stops the run. Every error, bad
     * inputs included, arrives through the future. A call that was accepted finishes even if the model closes.
     */
    public @NotNull CompletableFuture<@NotNull Outputs> runAsync(
            @NotNull Map<@NotNull String, @NotNull Tensor> inputs) {
        return runAsync(inputs, RunOptions.defaults());
    }

    /** Like {@link #runAsync(Map)}. A timeout counts from now, so it includes the wait for a thread. */
    public @NotNull CompletableFuture<@NotNull Outputs> runAsync(
            @NotNull Map<@NotNull String, @NotNull Tensor> inputs, @NotNull RunOptions options) {
        Arguments arguments;
        try {
            arguments = admit(inputs, options);
        } catch (IllegalArgumentException | IllegalStateException e) {
            return CompletableFuture.failedFuture(e);
        }
        return Scheduler.submit(workload, arguments.elementCount(), options.timeout(), new Call(arguments));
    }

    /**
     * Checks names, dtypes and shapes against {@link #inputs}, without running anything.
     *
     * @throws IllegalArgumentException as {@link #run(Map)} would
     */
    public void check(@NotNull Map<@NotNull String, @NotNull Tensor> inputs) {
        bind(inputs, Set.of());
    }

    /**
     * Analyzes the graph, without running it, for calls like {@code inputs} that are joined along the first axis of
     * {@code batchedInputs}.
     *
     * @return the outputs whose rows are not proved to be what each row gives alone, each with the reason
     */
    public @NotNull Map<@NotNull String, @NotNull String> findBatchObstacles(
            @NotNull Map<@NotNull String, @NotNull Tensor> inputs, @NotNull Set<@NotNull String> batchedInputs) {
        Arguments arguments = bind(inputs, Set.of());
        for (String name : requireNonNull(batchedInputs, "batchedInputs")) {
            if (!(inputs.get(name) instanceof Tensor input) || input.rank() == 0) {
                throw new IllegalArgumentException(
                        "batchedInputs has " + Names.quote(name) + ", which is no input with a first axis");
            }
        }
        return lifetime.call(() -> executable.findBatchObstacles(arguments, batchedInputs));
    }

    void tune(Map<String, Tensor> sample, LoadOptions options) {
        Arguments arguments = bind(sample, Set.of());
        if (changesState()) {
            return;
        }
        // Not this function's workload, whose estimate would take the whole tuning for one call.
        Workload tuningWorkload = new Workload(label, options.maxThreads(), null, TenonException::of);
        var _ = Scheduler.run(tuningWorkload, 0, null, (threads, cancellation) -> {
            // The cores that are free now say little about later calls, since the JIT compiler is still busy.
            try (Backend.Tuning tuning = executable.openTuning(arguments, options.maxThreads())) {
                if (tuning == null) {
                    var _ = executable.run(arguments, threads, cancellation);
                } else {
                    new PlanChooser(options).choose(tuning);
                }
                return true;
            }
        });
    }

    /** Checks a call and keeps the model alive for it; {@link Call#release} ends that. */
    private Arguments admit(Map<String, Tensor> inputs, RunOptions options) {
        lifetime.checkOpen();
        Arguments arguments = bind(inputs, requireNonNull(options, "options").none());
        lifetime.acquire();
        return arguments;
    }

    private Arguments bind(Map<String, Tensor> inputs, Set<String> none) {
        try {
            return binder.bind(requireNonNull(inputs, "inputs"), none);
        } catch (IllegalArgumentException e) {
            throw TenonException.addContext(label, e);
        }
    }

    /** One admitted call. */
    private final class Call implements Task<Outputs> {
        private final Arguments arguments;
        private final long startTime = CallListeners.readStartTime();
        private boolean succeeded;

        Call(Arguments arguments) {
            this.arguments = arguments;
        }

        @Override
        public Outputs run(int threads, Cancellation cancellation) {
            Events.Call event = Events.startCall();
            try {
                Results results = executable.run(arguments, threads, cancellation);
                succeeded = true;
                return new Outputs(results.names(), results.values());
            } catch (TenonException | IllegalArgumentException e) {
                throw TenonException.addContext(label, e);
            } finally {
                if (event != null) {
                    event.finish(modelName, name(), succeeded);
                }
            }
        }

        @Override
        public void release() {
            lifetime.release();
            CallListeners.report(modelName, name(), arguments, startTime, succeeded);
        }
    }

    @Override
    public @NotNull String toString() {
        return name() + inputs() + " -> " + outputs();
    }
}
