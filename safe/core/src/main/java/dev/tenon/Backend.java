package dev.tenon;

import dev.tenon.files.Staging;
import dev.tenon.scheduler.Cancellation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;
import org.jetbrains.annotations.UnknownNullability;

/**
 * The provider interface: a runtime that loads models, found with {@link java.util.ServiceLoader}. Not for
 * applications: it may change in any release. Thread-safe; creating one loads nothing native.
 *
 * <p>Core does, once for every format: searching directories and archives, checking inputs against the specs,
 * lifetimes, locking, scheduling, plan selection, extra files and naming the model in errors. A back end's messages
 * give the cause alone.
 */
public interface Backend {
    /** The formats that {@link #recognize} can return. */
    @NotNull
    Set<@NotNull ModelFormat> formats();

    /**
     * Recognizes a model by its content, without loading anything native.
     *
     * @param path an existing file or directory, on any file system
     * @param staging holds local copies for as long as the model is open
     * @return null if {@code path} is in none of the {@link #formats}
     */
    @Nullable
    Location recognize(@NotNull Path path, @NotNull Staging staging) throws IOException;

    /** Throws {@link IllegalArgumentException} for an option that this back end would ignore for {@code format}. */
    void validate(@NotNull ModelFormat format, @NotNull LoadOptions options);

    /** Loads the native libraries, if that hasn't happened yet. */
    @NotNull
    RuntimeInfo start();

    /**
     * Registers the operators of an existing shared library; loading one twice does nothing.
     *
     * @throws UnsatisfiedLinkError if it doesn't load
     */
    void loadOpLibrary(@NotNull Path library);

    /** Loads what {@link #recognize} found. If this throws, nothing is left to free. */
    @NotNull
    LoadedModel load(@NotNull Location location, @NotNull LoadOptions options);

    /**
     * Loads a model that another provider recognized, in that provider's stead, if {@code options} ask for what this
     * one offers. It validates the options and applies all of them, and may close {@code file} once it has its own copy.
     *
     * @return null to leave the model to the provider that recognized it
     */
    default @Nullable LoadedModel interceptLoad(@NotNull ModelFile file, @NotNull LoadOptions options) {
        return null;
    }

    /**
     * A recognized model. Immutable.
     *
     * @param path its file or directory, on the default file system
     * @param extraFilesDirectory the name of the directory of {@link Model#extraFiles} in it, or null if it has none
     */
    record Location(
            @NotNull Path path,
            @NotNull ModelFormat format,
            @Nullable String extraFilesDirectory) {}

    /** A model in a runtime. Core closes it exactly once, from any thread, when no call or session is using it. */
    interface LoadedModel extends AutoCloseable {
        /** In a stable order. */
        @NotNull
        List<? extends @NotNull Executable> functions();

        /** What the model is made of, as it was saved. */
        @NotNull
        ModelSummary summary();

        /** The size of the weights, and of whatever else is held for as long as the model is. */
        long nativeBytes();

        /**
         * Creates state as it is in the file, whatever calls of the model have changed since, and shares all else. Core
         * calls this only if a function changes state or {@code feedback} has entries. Thread-safe.
         *
         * @param feedback see {@link Model#openSession(Map)}; the back end validates the names
         */
        default @NotNull LoadedSession openSession(@NotNull Map<@NotNull String, @NotNull String> feedback) {
            throw new TenonException(ErrorCode.UNSUPPORTED_OPERATION, "this format has no session state");
        }

        @Override
        void close();
    }

    /**
     * One session's state. Core locks its functions by their {@link StateAccess}, calls {@link #reset} under the
     * exclusive lock, and closes it exactly once, from any thread, before its model.
     */
    interface LoadedSession extends AutoCloseable {
        /** The model's functions on this state. A fed-back input is optional, and a fed-back output is left out. */
        @NotNull
        List<? extends @NotNull Executable> functions();

        /** Restores the state in the file, and drops the fed-back values. */
        void reset();

        /** The size of the state when the session was opened. */
        long nativeBytes();

        @Override
        void close();
    }

    /** One function of a model or session. Thread-safe; core keeps its owner open while it runs. */
    interface Executable {
        /** The same for every call. */
        @NotNull
        Signature signature();

        /** Touches nothing native, because it may be asked after the model has closed. */
        @NotNull
        Plan plan();

        /** Which lock a call takes. A model in which no function has {@link StateAccess#WRITE} has no lock. */
        default @NotNull StateAccess stateAccess() {
            return signature().changesState() ? StateAccess.WRITE : StateAccess.READ;
        }

        /**
         * Runs on the current thread.
         *
         * @param threads how many threads this call may use, which follows the free cores
         */
        @NotNull
        Results run(@NotNull Arguments arguments, int threads, @NotNull Cancellation cancellation);

        /**
         * See {@link ModelFunction#findBatchObstacles}; {@code dev.tenon.batch} has the analysis. Of a batched input it
         * uses only the shape of a row.
         */
        default @NotNull Map<@NotNull String, @NotNull String> findBatchObstacles(
                @NotNull Arguments arguments, @NotNull Set<@NotNull String> batchedInputs) {
            return signature().outputs().stream()
                    .collect(Collectors.toMap(TensorSpec::name, _ -> "the back end can't analyze its graph"));
        }

        /**
         * The plans to measure on a sample, or null if there is only the current one. Called at most once, before any
         * run, and never for a function that changes state.
         */
        default @Nullable Tuning openTuning(@NotNull Arguments sample, int threads) {
            return null;
        }
    }

    /** How a function uses the state of its model or session. */
    enum StateAccess {
        /** It takes no lock: it reads nothing that changes, or only resources that synchronize themselves. */
        NONE,
        /** It runs beside other readers, and never beside a writer. */
        READ,
        /** It runs alone. */
        WRITE
    }

    /** The plans for one function and sample. For one thread. Closing frees whatever only tuning needed. */
    interface Tuning extends AutoCloseable {
        /** The graph as it was saved: the reference for all outputs, and the fallback if no candidate matches. */
        @NotNull
        Candidate savedGraph();

        /** The default plan, and then the others. */
        @NotNull
        List<@NotNull Candidate> candidates();

        @Override
        void close();
    }

    /** One plan, which is built by its first run. Core ends each with one {@link #select} or {@link #discard}. */
    interface Candidate {
        /** For {@link Plan#name}. */
        @NotNull
        String name();

        /** For {@link Plan#rewrites}; asked after a run. */
        @NotNull
        List<@NotNull String> rewrites();

        /** Runs the sample. */
        @NotNull
        Results run();

        /** Makes this the function's plan, which reports itself as {@code plan}. */
        void select(@NotNull Plan plan);

        /** Frees what only this candidate holds. */
        default void discard() {}
    }

    /** What a function takes and returns, and whether it changes the model. Immutable. */
    record Signature(
            @NotNull String name,
            @NotNull List<@NotNull TensorSpec> inputs,
            @NotNull List<@NotNull TensorSpec> outputs,
            boolean changesState) {
        /** Copies the lists. */
        public Signature(
                @NotNull String name,
                @NotNull List<@NotNull TensorSpec> inputs,
                @NotNull List<@NotNull TensorSpec> outputs,
                boolean changesState) {
            this.name = name;
            this.inputs = List.copyOf(inputs);
            this.outputs = List.copyOf(outputs);
            this.changesState = changesState;
        }
    }

    /**
     * The inputs of one call. Every name is known, every required input is present, and each input of kind {@code
     * TENSOR} matches its spec. The back end checks the other kinds.
     *
     * @param values one for each input spec, in order; null where nothing came under exactly that name
     * @param nested the items of {@code NESTED} inputs, under their full flat names, in the caller's order
     * @param none the flat names that are given as None
     */
    @SuppressWarnings("ArrayRecordComponent") // on the path of every call, and never compared
    record Arguments(
            @UnknownNullability Tensor @NotNull [] values,
            @NotNull Map<@NotNull String, @NotNull Tensor> nested,
            @NotNull Set<@NotNull String> none) {
        /** The number of elements in all inputs. */
        public long elementCount() {
            long count = 0;
            for (Tensor value : values) {
                count += value == null ? 0 : value.size();
            }
            return nested.isEmpty()
                    ? count
                    : count + nested.values().stream().mapToLong(Tensor::size).sum();
        }
    }

    /**
     * The outputs of one call. Core takes ownership of both without a copy.
     *
     * @param names unmodifiable, so that one list can serve every call
     */
    @SuppressWarnings("ArrayRecordComponent") // on the path of every call, and never compared
    record Results(
            @NotNull List<@NotNull String> names, @NotNull Tensor @NotNull [] values) {}
}
