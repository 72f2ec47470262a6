package dev.tenon.raw.loader;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/**
 * One bundle's directory in the cache. The directory is named after its content, so versions never collide, and a file gets
 * its name only when it is whole, so a reader needs neither a lock nor permission to write.
 */
final class LibraryCache {
    static final String PROPERTY = "tenon.cacheDir";
    static final String HOW_TO_SET =
            "Choose another directory with -Dtenon.cacheDir=DIRECTORY or the environment variable TENON_CACHE_DIR.";

    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rwx------");

    private final String directoryName;
    private final List<LibraryResource> libraries;
    private final Map<String, String> links;

    /** {@code links} maps further file names to the libraries that they stand for. */
    LibraryCache(String name, List<LibraryResource> libraries, Map<String, String> links) {
        long hash = 0;
        for (LibraryResource library : libraries) {
            hash = hash * 0x9E3779B97F4A7C15L + (library.size() << 32 ^ library.crc());
        }
        this.directoryName = name + "-" + Long.toHexString(hash);
        this.libraries = libraries;
        this.links = links;
    }

    /** The directory that the user chose, if any. */
    static @Nullable String configured() {
        String directory = System.getProperty(PROPERTY, System.getenv("TENON_CACHE_DIR"));
        return directory == null || directory.isBlank() ? null : directory;
    }

    /** Returns the directory, after extracting whatever it lacks. */
    Path extract() throws IOException {
        String configured = configured();
        try {
            return configured != null ? extractUnder(Path.of(configured).toAbsolutePath()) : extractByDefault();
        } catch (IOException | InvalidPathException e) {
            long bytes = libraries.stream().mapToLong(LibraryResource::size).sum();
            throw new IOException(
                    "its libraries (" + ((bytes >> 20) + 1) + " MB) could not be extracted to "
                            + (configured != null ? configured : "the home directory or the temporary directory")
                            + ": " + e + ". " + HOW_TO_SET,
                    e);
        }
    }

    private Path extractByDefault() throws IOException {
        try {
            return extractUnder(userCache());
        } catch (IOException | InvalidPathException unusableHome) {
            try {
                return extractUnder(privateTemporaryDirectory());
            } catch (IOException e) {
                e.addSuppressed(unusableHome);
                throw e;
            }
        }
    }

    private static Path userCache() throws IOException {
        String xdg = System.getenv("XDG_CACHE_HOME");
        Path cache = xdg != null && !xdg.isEmpty() ? Path.of(xdg) : Path.of(System.getProperty("user.home"), ".cache");
        // The home of a user id with no account, as containers often have, is "?".
        if (!cache.isAbsolute()) {
            throw new IOException("the user has no home directory");
        }
        return cache.resolve("tenon");
    }

    /** Code is loaded from here, and anyone can write to the parent: refuse a directory that someone else prepared. */
    private static Path privateTemporaryDirectory() throws IOException {
        Path parent = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
        Path probe = Files.createTempFile(parent, "tenon", null);
        Object user = Files.getAttribute(probe, "unix:uid");
        Files.delete(probe);
        Path directory = parent.resolve("tenon-cache-" + user);
        try {
            return Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
        } catch (FileAlreadyExistsException e) {
            if (!user.equals(Files.getAttribute(directory, "unix:uid", NOFOLLOW_LINKS))
                    || !OWNER_ONLY.equals(Files.getPosixFilePermissions(directory, NOFOLLOW_LINKS))) {
                throw new IOException(directory + " is not private to this user", e);
            }
            return directory;
        }
    }

    Path extractUnder(Path root) throws IOException {
        Path directory = root.resolve(directoryName);
        if (!isComplete(directory)) {
            Files.createDirectories(directory);
            // The lock keeps out other processes. Closing the channel releases it, and so does a process's death.
            try (FileChannel lock = FileChannel.open(directory.resolve(".lock"), CREATE, WRITE)) {
                lock.lock();
                fill(directory);
            }
        }
        return directory;
    }

    private boolean isComplete(Path directory) {
        for (LibraryResource library : libraries) {
            if (!isWhole(directory, library)) {
                return false;
            }
        }
        for (String link : links.keySet()) {
            if (!Files.exists(directory.resolve(link))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isWhole(Path directory, LibraryResource library) {
        return directory.resolve(library.fileName()).toFile().length() == library.size();
    }

    private void fill(Path directory) throws IOException {
        // One fixed name, so that what a killed process left is overwritten and never piles up.
        Path partial = directory.resolve(".partial");
        try {
            for (LibraryResource library : libraries) {
                if (!isWhole(directory, library)) {
                    library.copyTo(partial);
                    Files.move(partial, directory.resolve(library.fileName()), ATOMIC_MOVE);
                }
            }
        } finally {
            Files.deleteIfExists(partial);
        }
        for (Map.Entry<String, String> link : links.entrySet()) {
            if (!Files.exists(directory.resolve(link.getKey()), NOFOLLOW_LINKS)) {
                Files.createSymbolicLink(directory.resolve(link.getKey()), Path.of(link.getValue()));
            }
        }
    }
}
