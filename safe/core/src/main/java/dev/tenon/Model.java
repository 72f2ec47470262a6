package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.Backend.LoadedModel;
import dev.tenon.files.ExtraFiles;
import dev.tenon.support.Lifetime;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.jetbrains.annotations.NotNull;

/**
 * A loaded model, in any {@link ModelFormat}.
 *
 * <p>Thread-safe: share one among all callers. It owns native memory, so close it. That is safe at any time, from any
 * thread: running calls finish, new ones throw {@link IllegalStateException}, and results stay valid.
 */
public final class Model extends ModelRunner implements AutoCloseable {
    private final String name;
    private final ModelFormat format;
    private final LoadedModel loaded;
    private final ExtraFiles extraFiles;
    private final Lifetime lifetime;
    private final SessionRegistry sessions;

    Model(
            String name,
            ModelFormat format,
            LoadedModel loaded,
            ExtraFiles extraFiles,
            Lifetime lifetime,
            int maxThreads) {
        super(new FunctionTable(name, loaded.functions(), lifetime, maxThreads, false));
        this.name = name;
        this.format = format;
        this.loaded = loaded;
        this.extraFiles = extraFiles;
        this.lifetime = lifetime;
        this.sessions = new SessionRegistry(name, loaded, lifetime, maxThreads);
    }

    /**
     * Loads the model in a file or directory. The format is detected from the content.
     *
     * @throws TenonException if the file is no model, is damaged, or its runtime is missing
     */
    public static @NotNull Model load(@NotNull Path path) {
        return load(path, LoadOptions.defaults());
    }

    /** Like {@link #load(Path)}, with options. */
    public static @NotNull Model load(@NotNull Path path, @NotNull LoadOptions options) {
        return ModelLoader.load(requireNonNull(path, "path").toString(), () -> ModelFile.open(path), options);
    }

    /** Loads a model from the bytes of its file; a SavedModel must be zipped. */
    public static @NotNull Model load(byte @NotNull [] bytes) {
        return load(bytes, LoadOptions.defaults());
    }

    /** Like {@link #load(byte[])}, with options. */
    public static @NotNull Model load(byte @NotNull [] bytes, @NotNull LoadOptions options) {
        InputStream stream = new ByteArrayInputStream(requireNonNull(bytes, "bytes"));
        return ModelLoader.load("<bytes>", () -> ModelFile.open(stream), options);
    }

    /** Loads a model from a stream, which is read to its end and left open; a SavedModel must be zipped. */
    public static @NotNull Model load(@NotNull InputStream stream) {
        return load(stream, LoadOptions.defaults());
    }

    /** Like {@link #load(InputStream)}, with options. */
    public static @NotNull Model load(@NotNull InputStream stream, @NotNull LoadOptions options) {
        requireNonNull(stream, "stream");
        return ModelLoader.load("<stream>", () -> ModelFile.open(stream), options);
    }

    /** Loads a file or directory on the class path, such as {@code models/ranker}, through the context class loader. */
    public static @NotNull Model loadResource(@NotNull String name) {
        return loadResource(name, LoadOptions.defaults());
    }

    /** Like {@link #loadResource(String)}, with options. */
    public static @NotNull Model loadResource(@NotNull String name, @NotNull LoadOptions options) {
        return ModelLoader.load(
                "classpath:" + requireNonNull(name, "name"), () -> ModelFile.openResource(name), options);
    }

    /** The format that the model was saved in. */
    public @NotNull ModelFormat format() {
        return format;
    }

    /** Opens a session with its own copy of the state in the file. Calls of the model itself don't affect it. */
    public @NotNull Session openSession() {
        return openSession(Map.of());
    }

    /**
     * Like {@link #openSession()}, for a model that takes and returns its cache explicitly.
     *
     * @param feedback maps an output's name to an input's. The output stays in native memory, is left out of the
     *     results, and is that input of the next call unless the call gives the input itself, as the first must.
     */
    public @NotNull Session openSession(@NotNull Map<@NotNull String, @NotNull String> feedback) {
        return sessions.open(Map.copyOf(requireNonNull(feedback, "feedback")));
    }

    /** The parameter count and the operations. */
    public @NotNull ModelSummary summary() {
        return lifetime.call(loaded::summary);
    }

    /** Copies of the extra files in a PyTorch archive, or of a SavedModel's {@code assets.extra}, by name. */
    public @NotNull Map<@NotNull String, byte @NotNull []> extraFiles() {
        return lifetime.call(() -> {
            try {
                return extraFiles.read();
            } catch (IOException e) {
                throw TenonException.of(e);
            }
        });
    }

    /** For back ends: applies {@code action} to their side of this model, which stays open meanwhile. */
    public <T> @NotNull T applyToBackend(@NotNull Function<@NotNull LoadedModel, @NotNull T> action) {
        return lifetime.call(() -> action.apply(loaded));
    }

    /** Refuses new calls, and frees the model as soon as the running ones have finished. Does not wait for them. */
    @Override
    public void close() {
        lifetime.close();
        sessions.closeAll();
    }

    @Override
    public @NotNull String toString() {
        return "Model " + name;
    }
}
