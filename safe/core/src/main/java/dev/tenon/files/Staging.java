package dev.tenon.files;

import dev.tenon.files.FileException.Problem;
import dev.tenon.support.Lifetime;
import dev.tenon.support.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/**
 * A private temporary directory for what must be a local file before it can be read. It is made at first use, and removed
 * on close or when the JVM exits. Thread-safe.
 */
public final class Staging implements AutoCloseable {
    private static final int MAX_DEPTH = 64;
    private static final String EXITING = "the JVM is exiting, so nothing more can be copied to a temporary directory";

    private @Nullable Path root;
    private @Nullable Thread exitHook;
    private int directories;
    private boolean closed;

    /** A local copy of the rest of a stream. */
    public Path copy(InputStream content) throws IOException {
        return add(createDirectory(), "model", content);
    }

    /** The file or directory itself if it is on the default file system, or else a copy. */
    public Path local(Path path) throws IOException {
        if (path.getFileSystem().equals(Path.of("").getFileSystem())
                && (Files.isRegularFile(path) || Files.isDirectory(path))) {
            return path;
        }
        if (!Files.isDirectory(path)) {
            try (InputStream content = Files.newInputStream(path)) {
                return copy(content);
            }
        }
        Path directory = createDirectory();
        try (Stream<Path> tree = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                try (InputStream content = Files.newInputStream(file)) {
                    add(directory, path.relativize(file).toString(), content);
                }
            }
        }
        return directory;
    }

    /** Another name for a local directory. Closing removes only the name. */
    public synchronized Path link(Path directory) throws IOException {
        return Files.createSymbolicLink(createDirectory().resolve("model"), directory.toAbsolutePath());
    }

    /** A new, empty directory. */
    public synchronized Path createDirectory() throws IOException {
        checkOpen();
        if (root == null) {
            exitHook = new Thread(null, this::close, "tenon-staging", 0, false);
            try {
                Runtime.getRuntime().addShutdownHook(exitHook);
            } catch (IllegalStateException exiting) {
                // Nothing would remove a directory that was made now.
                throw new IOException(EXITING, exiting);
            }
            root = Files.createTempDirectory("tenon-model-").toAbsolutePath().normalize();
        }
        return Files.createDirectory(root.resolve(Integer.toString(directories++)));
    }

    /** Writes a file under a name from an archive. */
    public Path add(Path directory, String name, InputStream content) throws IOException {
        Path file = resolve(directory, name);
        try (OutputStream target = create(file)) {
            content.transferTo(target);
        } catch (FileSystemException e) {
            // Its own message would hold the name unescaped, and at any length.
            String reason =
                    Objects.requireNonNullElse(e.getReason(), e.getClass().getSimpleName());
            throw new FileException(Problem.INACCESSIBLE, Names.quote(name) + " can't be unpacked: " + reason, e);
        }
        return file;
    }

    static Path resolve(Path directory, String name) throws FileException {
        Path file;
        try {
            // Some Windows tools separate directories with a backslash.
            file = directory.resolve(name.replace('\\', '/')).normalize();
        } catch (InvalidPathException e) {
            throw new FileException(
                    Problem.INACCESSIBLE, "the entry " + Names.quote(name) + " can't be a file name in this locale", e);
        }
        if (!file.startsWith(directory) || file.equals(directory)) {
            throw new FileException(Problem.CORRUPT, "the entry " + Names.quote(name) + " leaves its directory");
        }
        if (file.getNameCount() - directory.getNameCount() > MAX_DEPTH) {
            throw new FileException(
                    Problem.TOO_LARGE,
                    "the entry " + Names.quote(name) + " is nested past the limit of " + MAX_DEPTH + " directories");
        }
        return file;
    }

    /** Under the lock, so that nothing appears after the exit hook has cleared up. */
    private synchronized OutputStream create(Path file) throws IOException {
        checkOpen();
        Files.createDirectories(file.getParent());
        return Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
    }

    private void checkOpen() throws IOException {
        if (closed) {
            throw new IOException(EXITING);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (root != null) {
            delete(root);
            root = null;
        }
        if (exitHook != null) {
            try {
                Runtime.getRuntime().removeShutdownHook(exitHook);
            } catch (IllegalStateException exiting) {
                // The hook will find nothing left to do.
            }
            exitHook = null;
        }
    }

    private static void delete(Path root) {
        try (Stream<Path> tree = Files.walk(root)) {
            List<Path> childrenFirst = tree.sorted(Comparator.reverseOrder()).toList();
            for (Path path : childrenFirst) {
                Files.deleteIfExists(path);
            }
        } catch (IOException | UncheckedIOException e) {
            Lifetime.logger().log(Level.WARNING, "Could not remove " + root, e);
        }
    }
}
