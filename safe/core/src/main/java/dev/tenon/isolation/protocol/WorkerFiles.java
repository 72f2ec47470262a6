package dev.tenon.isolation.protocol;

import dev.tenon.support.Lifetime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The names of the files that one model's workers share with the application. Immutable.
 *
 * @param dataDirectory private, on disk
 * @param memoryDirectory private, in memory where the system offers that; its path is short enough for a socket
 */
public record WorkerFiles(Path dataDirectory, Path memoryDirectory) {
    /** The worker listens here. Its first connection carries heartbeats, and each later one a {@link Connection}. */
    public Path getSocket() {
        return memoryDirectory.resolve("socket");
    }

    /** The paths for the next connection's shared memory, best first: a container's {@code /dev/shm} can be full. */
    public List<Path> getMemoryFiles() {
        return List.of(memoryDirectory.resolve("buffer"), dataDirectory.resolve("buffer"));
    }

    public void deleteAll() {
        deleteTree(memoryDirectory);
        deleteTree(dataDirectory);
    }

    /** Follows no links. A failure is logged. */
    public static void deleteTree(Path root) {
        try (Stream<Path> tree = Files.walk(root)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (IOException | UncheckedIOException e) {
            if (!(e instanceof NoSuchFileException)) {
                Lifetime.logger().log(Level.WARNING, "Could not remove " + root, e);
            }
        }
    }
}
