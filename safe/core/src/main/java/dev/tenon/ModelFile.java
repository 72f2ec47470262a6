package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.files.Resources;
import dev.tenon.files.Staging;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.jetbrains.annotations.NotNull;

/**
 * The model that {@link Model#load} would find, on the default file system and not loaded. Thread-safe. It owns any
 * temporary copy, which closing removes.
 */
public final class ModelFile implements AutoCloseable {
    final Backend backend;
    final Backend.Location location;
    private final Staging staging;

    private interface Origin {
        Path locate(Staging staging) throws IOException;
    }

    ModelFile(Backend backend, Backend.Location location, Staging staging) {
        this.backend = backend;
        this.location = location;
        this.staging = staging;
    }

    /**
     * Searches a file or directory.
     *
     * @throws TenonException if it holds no model, is damaged, or its back end is missing
     */
    public static @NotNull ModelFile open(@NotNull Path path) {
        requireNonNull(path, "path");
        return search(_ -> path);
    }

    /** Like {@link #open(Path)}. Reads the stream to its end, and leaves it open. */
    public static @NotNull ModelFile open(@NotNull InputStream stream) {
        requireNonNull(stream, "stream");
        return search(staging -> staging.copy(stream));
    }

    /** Like {@link #open(Path)}, on the class path of the context class loader. */
    public static @NotNull ModelFile openResource(@NotNull String name) {
        requireNonNull(name, "name");
        return search(staging -> Resources.locate(name, staging));
    }

    private static ModelFile search(Origin origin) {
        Staging staging = new Staging();
        ModelFile found = null;
        try {
            found = new ModelSearch(staging).find(origin.locate(staging));
            return found;
        } catch (IOException e) {
            throw TenonException.of(e);
        } catch (UncheckedIOException e) {
            throw TenonException.of(new IOException(e.getMessage(), e));
        } finally {
            if (found == null) {
                staging.close();
            }
        }
    }

    /** The model's own file or directory. */
    public @NotNull Path path() {
        return location.path();
    }

    /** The format that the model was saved in. */
    public @NotNull ModelFormat format() {
        return location.format();
    }

    @Override
    public void close() {
        staging.close();
    }
}
