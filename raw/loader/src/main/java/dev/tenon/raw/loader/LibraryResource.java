package dev.tenon.raw.loader;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.jetbrains.annotations.Nullable;

/** A library inside a jar, with the size and checksum that identify its content. */
record LibraryResource(String fileName, URL url, long size, long crc) {
    /** Linux caches a file in pieces as large as the writes, and maps whole pieces: 256 KB added 60 MB to the RSS. */
    private static final int BUFFER_BYTES = 1 << 15;

    /** Like {@link #find}, but fails with the name of the Maven artifact to add. */
    static LibraryResource require(Class<?> anchor, String artifact, String directory, String library)
            throws IOException {
        LibraryResource resource = find(anchor, directory, library);
        if (resource == null) {
            throw new IOException(getPath(directory, library) + " is not on the class path. Add " + artifact
                    + " with the classifier " + Host.platform()
                    + ", and keep its native files when you repackage it.");
        }
        return resource;
    }

    /** Looks for this platform's build of {@code library}, in the platform's subdirectory of {@code directory}. */
    static @Nullable LibraryResource find(Class<?> anchor, String directory, String library) throws IOException {
        String path = getPath(directory, library);
        String fileName = Host.fileName(library);
        URL url = anchor.getClassLoader().getResource(path);
        if (url == null) {
            url = findInUnresolvedModules(path);
        }
        if (url == null) {
            return null;
        }
        // A jar's directory has both figures, so a warm start reads no library.
        if (url.openConnection() instanceof JarURLConnection jar) {
            JarEntry entry = jar.getJarEntry();
            if (entry.getSize() >= 0 && entry.getCrc() >= 0) {
                return new LibraryResource(fileName, url, entry.getSize(), entry.getCrc());
            }
        }
        return copy(fileName, url, OutputStream.nullOutputStream());
    }

    private static String getPath(String directory, String library) {
        return directory + "/" + Host.platform() + "/" + Host.fileName(library);
    }

    void copyTo(Path file) throws IOException {
        try (OutputStream out = new FileOutputStream(file.toFile())) {
            LibraryResource copied = copy(fileName, url, out);
            if (copied.size != size || copied.crc != crc) {
                throw new IOException(url + " does not match its checksum. Download or build that jar again");
            }
        }
    }

    private static LibraryResource copy(String fileName, URL url, OutputStream to) throws IOException {
        CheckedOutputStream out = new CheckedOutputStream(to, new CRC32());
        byte[] buffer = new byte[BUFFER_BYTES];
        long size = 0;
        try (InputStream in = url.openStream()) {
            for (int count; (count = in.readNBytes(buffer, 0, buffer.length)) > 0; size += count) {
                out.write(buffer, 0, count);
            }
        }
        return new LibraryResource(fileName, url, size, out.getChecksum().getValue());
    }

    /** No module can require a platform's jar by a portable name, so on the module path nothing resolves it. */
    private static @Nullable URL findInUnresolvedModules(String path) throws IOException {
        String modulePath = System.getProperty("jdk.module.path");
        if (modulePath == null) {
            return null;
        }
        Path[] entries = Arrays.stream(modulePath.split(File.pathSeparator))
                .map(Path::of)
                .toArray(Path[]::new);
        for (ModuleReference module : ModuleFinder.of(entries).findAll()) {
            try (ModuleReader reader = module.open()) {
                Optional<URI> found = reader.find(path);
                if (found.isPresent()) {
                    return found.get().toURL();
                }
            }
        }
        return null;
    }
}
