package dev.tenon.isolation.process;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tenon.isolation.protocol.WorkerFiles;
import dev.tenon.support.Lifetime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Owns the two directories of a model's {@link WorkerFiles}, which only this user can enter. Thread-safe.
 *
 * <p>If the application dies, its worker deletes them. If both die at once, the locks on the directories are released,
 * and the next application that creates such a directory deletes them.
 */
public final class PrivateDirectories implements AutoCloseable {
    private static final String PREFIX = "tenon-worker-";
    private static final String OWN_PREFIX = PREFIX + ProcessHandle.current().pid() + "-";
    private static final String LOCK_NAME = "lock";
    private static final Path SHARED_MEMORY = Path.of("/dev/shm");

    private final List<Path> directories = new ArrayList<>();
    private final List<FileChannel> locks = new ArrayList<>();
    private final WorkerFiles files;

    public PrivateDirectories() throws IOException {
        Path temporary = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
        try {
            files = new WorkerFiles(
                    createDirectory(temporary),
                    createDirectory(Files.isWritable(SHARED_MEMORY) ? SHARED_MEMORY : temporary));
        } catch (Throwable e) {
            close();
            throw e;
        }
    }

    public WorkerFiles getFiles() {
        return files;
    }

    /** Marks every file as used, because systems delete temporary files that have been idle for days. */
    public void touchFiles() {
        FileTime now = FileTime.from(Instant.now());
        for (Path directory : directories) {
            try (Stream<Path> tree = Files.walk(directory)) {
                for (Path path : tree.filter(Files::isRegularFile).toList()) {
                    // Closing any descriptor of the lock file would release the lock, and setting times opens one.
                    if (!path.equals(directory.resolve(LOCK_NAME))) {
                        Files.getFileAttributeView(path, BasicFileAttributeView.class)
                                .setTimes(null, now, null);
                    }
                }
            } catch (IOException | UncheckedIOException e) {
                Lifetime.logger().log(Level.DEBUG, "Could not touch " + directory, e);
            }
        }
    }

    private Path createDirectory(Path parent) throws IOException {
        Path directory = Files.createTempDirectory(parent, OWN_PREFIX);
        directories.add(directory);
        // It gets its name only once it is locked, so that no other process sees it unlocked.
        Path lockFile = directory.resolve(LOCK_NAME + ".new");
        locks.add(FileChannel.open(lockFile, CREATE_NEW, WRITE));
        var _ = locks.getLast().tryLock();
        Files.move(lockFile, directory.resolve(LOCK_NAME));
        deleteAbandonedSiblings(parent, directory);
        return directory;
    }

    private static void deleteAbandonedSiblings(Path parent, Path own) throws IOException {
        try (DirectoryStream<Path> siblings = Files.newDirectoryStream(parent, PREFIX + "*")) {
            for (Path sibling : siblings) {
                if (!String.valueOf(sibling.getFileName()).startsWith(OWN_PREFIX) && isAbandoned(sibling, own)) {
                    WorkerFiles.deleteTree(sibling);
                }
            }
        }
    }

    /** Synchronized, because two locks on one file in one JVM are an error. */
    private static synchronized boolean isAbandoned(Path directory, Path own) {
        try {
            if (!Files.isDirectory(directory, NOFOLLOW_LINKS)
                    || !Files.getOwner(directory, NOFOLLOW_LINKS).equals(Files.getOwner(own))) {
                return false;
            }
            try (FileChannel lock = FileChannel.open(directory.resolve(LOCK_NAME), WRITE)) {
                return lock.tryLock() != null;
            }
        } catch (IOException _) {
            return false; // Its owner is creating or deleting it.
        }
    }

    @Override
    public synchronized void close() {
        directories.forEach(WorkerFiles::deleteTree);
        for (FileChannel lock : locks) {
            try {
                lock.close();
            } catch (IOException e) {
                Lifetime.logger().log(Level.WARNING, "Could not close a lock file", e);
            }
        }
    }
}
