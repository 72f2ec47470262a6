package dev.tenon.serving;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.support.Names;
import dev.tenon.support.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Holds a model, and replaces it under load without failing or delaying a call.
 *
 * <p>Thread-safe. It owns its model, so close it: running calls finish, and new ones throw
 * {@link IllegalStateException}. It keeps the inputs of one served call for each function, to try on the next model.
 */
public final class ModelSlot implements AutoCloseable {
    /** What open batchers demand of a candidate; each throws to refuse it. */
    final List<Consumer<SlotModel>> vetoes = new CopyOnWriteArrayList<>();

    /** Null once closed. */
    private final AtomicReference<@Nullable SlotModel> current;

    private final Lock swapping = new ReentrantLock();

    private ModelSlot(SlotModel first) {
        current = new AtomicReference<>(first);
    }

    /** Loads the first model, as {@link dev.tenon.Model#load(Path)} does. */
    public static @NotNull ModelSlot open(@NotNull Path path) {
        return open(path, LoadOptions.defaults());
    }

    /** Like {@link #open(Path)}, with options that later models are loaded with too. */
    public static @NotNull ModelSlot open(@NotNull Path path, @NotNull LoadOptions options) {
        return new ModelSlot(new SlotModel(path, options, null));
    }

    /** Where the model in service was loaded from. */
    public @NotNull Path path() {
        return current().path;
    }

    /** What the default function of the model in service takes. */
    public @NotNull List<@NotNull TensorSpec> inputs() {
        return current().function(current().defaultName()).inputs();
    }

    /** What the default function of the model in service gives. */
    public @NotNull List<@NotNull TensorSpec> outputs() {
        return current().function(current().defaultName()).outputs();
    }

    /** Runs the default function of the model in service; see {@link ModelFunction#run(Map)}. */
    public @NotNull Outputs run(@NotNull Map<@NotNull String, @NotNull Tensor> inputs) {
        return run(inputs, RunOptions.defaults());
    }

    /** Like {@link #run(Map)}, with options. */
    public @NotNull Outputs run(@NotNull Map<@NotNull String, @NotNull Tensor> inputs, @NotNull RunOptions options) {
        return run(current().defaultName(), inputs, options);
    }

    /** Like {@link #run(Map)}, for the function of that name. */
    public @NotNull Outputs run(
            @NotNull String function,
            @NotNull Map<@NotNull String, @NotNull Tensor> inputs,
            @NotNull RunOptions options) {
        SlotModel model = acquire();
        try {
            Outputs outputs =
                    model.function(requireNonNull(function, "function")).run(inputs, options);
            model.remember(function, inputs, options);
            return outputs;
        } finally {
            model.release();
        }
    }

    /** Runs the default function of the model in service; see {@link ModelFunction#runAsync(Map)}. */
    public @NotNull CompletableFuture<@NotNull Outputs> runAsync(
            @NotNull Map<@NotNull String, @NotNull Tensor> inputs) {
        return runAsync(inputs, RunOptions.defaults());
    }

    /** Like {@link #runAsync(Map)}, with options. */
    @SuppressWarnings("FutureReturnValueIgnored") // the caller needs the first future, whose cancel stops the run
    public @NotNull CompletableFuture<@NotNull Outputs> runAsync(
            @NotNull Map<@NotNull String, @NotNull Tensor> inputs, @NotNull RunOptions options) {
        try {
            SlotModel model = acquire();
            try {
                String function = model.defaultName();
                Map<String, Tensor> copy = new LinkedHashMap<>(requireNonNull(inputs, "inputs"));
                CompletableFuture<Outputs> result = model.function(function).runAsync(copy, options);
                result.thenRun(() -> model.remember(function, copy, options));
                return result;
            } finally {
                model.release();
            }
        } catch (IllegalArgumentException | IllegalStateException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /**
     * Loads a model, checks that it takes and gives what the current one does, warms it up, and switches to it. The old
     * one is freed when its running calls finish. If this throws, the old one goes on serving. Swaps run one at a time.
     *
     * @throws TenonException if the candidate doesn't load or fails on inputs that the current model runs, or if the
     *     thread is interrupted
     * @throws IllegalArgumentException if its signature or its results are not compatible
     */
    public void swap(@NotNull Path path) {
        swap(path, current().options);
    }

    /** Like {@link #swap(Path)}, with other options from now on. Their sample, if any, is the warm-up's input. */
    public void swap(@NotNull Path path, @NotNull LoadOptions options) {
        swapping.lock();
        try {
            checkNotInterrupted();
            SlotModel old = acquire();
            try {
                replace(old, new SlotModel(path, options, old));
            } finally {
                old.release();
            }
        } finally {
            swapping.unlock();
        }
    }

    /** Refuses new calls, and frees the model as soon as the running ones have finished. Does not wait for them. */
    @Override
    public void close() {
        SlotModel last = current.getAndSet(null);
        if (last != null) {
            last.close();
        }
    }

    SlotModel current() {
        SlotModel model = current.get();
        if (model == null) {
            throw closed();
        }
        return model;
    }

    /** The model in service, held open until its {@code release}. */
    SlotModel acquire() {
        SlotModel model = current();
        while (!model.tryAcquire()) {
            // A model is closed only after it has left the slot, so the next look finds its successor.
            model = current();
        }
        return model;
    }

    private void replace(SlotModel old, SlotModel candidate) {
        SlotModel loser = candidate;
        try {
            checkSignatures(old, candidate);
            old.functions.keySet().forEach(function -> WarmUp.run(function, old, candidate));
            vetoes.forEach(veto -> veto.accept(candidate));
            checkNotInterrupted();
            if (!current.compareAndSet(old, candidate)) {
                throw closed();
            }
            loser = old;
        } catch (TenonException | IllegalArgumentException e) {
            throw TenonException.addContext("Cannot swap to " + Text.printable(candidate.path.toString()), e);
        } finally {
            loser.close();
        }
    }

    private static void checkNotInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw new TenonException(ErrorCode.CANCELLED, "the swapping thread was interrupted");
        }
    }

    private static void checkSignatures(SlotModel old, SlotModel candidate) {
        List<String> problems = new ArrayList<>();
        old.functions.forEach((name, before) -> {
            ModelFunction after = candidate.functions.get(name);
            List<String> found = after == null ? List.of("it is gone") : Compatibility.problems(before, after);
            if (!found.isEmpty()) {
                problems.add("function " + Names.quote(name) + " is not compatible: " + String.join("; ", found));
            }
        });
        if (!problems.isEmpty()) {
            throw new IllegalArgumentException(String.join("\n", problems));
        }
    }

    private static IllegalStateException closed() {
        return new IllegalStateException("The model slot is closed");
    }
}
