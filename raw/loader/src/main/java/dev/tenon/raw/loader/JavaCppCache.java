package dev.tenon.raw.loader;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.File;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.JarURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.UUID;
import org.bytedeco.javacpp.Loader;

/**
 * A JavaCPP in another class loader knows nothing of what this one has loaded. It would extract and load a second copy
 * of a runtime, which aborts the process. If it finds a hard link to our file in its cache, it loads that instead, and
 * the dynamic linker sees the library that it already has.
 */
final class JavaCppCache {
    private JavaCppCache() {}

    /** Does what it can: the two caches may be on different file systems, or read-only. */
    static void offer(LibraryResource library, Path file) {
        try {
            if (library.url().openConnection() instanceof JarURLConnection jar) {
                String jarName = new File(jar.getJarFile().getName()).getName();
                if (jarName.endsWith("-" + Host.platform() + ".jar")) {
                    Path cached = Loader.getCacheDir().toPath().resolve(jarName).resolve(jar.getEntryName());
                    link(cached, file, jar.getJarEntry().getTime());
                }
            }
        } catch (IOException | RuntimeException e) {
            System.getLogger("dev.tenon").log(Level.DEBUG, "JavaCPP's cache can't link to " + file, e);
        }
    }

    /** JavaCPP keeps a file whose size and time are those of the jar's entry. */
    private static void link(Path cached, Path file, long time) throws IOException {
        if (file.toFile().lastModified() != time) {
            Files.setLastModifiedTime(file, FileTime.fromMillis(time));
        }
        if (Files.isSymbolicLink(cached) || !Files.exists(cached) || !Files.isSameFile(cached, file)) {
            Path fresh = cached.resolveSibling("." + UUID.randomUUID());
            Files.createDirectories(cached.getParent());
            Files.createLink(fresh, file);
            try {
                Files.move(fresh, cached, ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(fresh);
            }
        }
    }
}
