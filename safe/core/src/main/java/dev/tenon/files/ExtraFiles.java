package dev.tenon.files;

import dev.tenon.support.Lifetime;
import dev.tenon.support.Names;
import dev.tenon.support.Shapes;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.System.Logger.Level;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;

/**
 * The files that an author saved beside a model. Small ones are read at once. Large ones, which can exceed the heap,
 * are held open and read on request, so they outlast the deletion of the model's file. Thread-safe; close it.
 */
public final class ExtraFiles implements AutoCloseable {
    private static final long MAX_EAGER_BYTES = 16 << 20;

    private final Map<String, Content> files = new TreeMap<>();
    private final List<Closeable> openFiles = new ArrayList<>();
    private long eagerByteCount;

    private interface Content {
        byte[] read() throws IOException;
    }

    private interface Source {
        byte[] read(int byteCount) throws IOException;
    }

    private ExtraFiles() {}

    /**
     * Finds the files under {@code directoryName}: a child of {@code model} if that is a directory, or else of the root
     * directory inside the zip archive {@code model}.
     */
    public static ExtraFiles open(Path model, String directoryName) throws IOException {
        ExtraFiles files = new ExtraFiles();
        try {
            if (Files.isDirectory(model)) {
                files.addDirectory(model.resolve(directoryName));
            } else {
                files.addArchive(model, Pattern.compile("[^/]+/" + Pattern.quote(directoryName) + "/(.+)"));
            }
            return files;
        } catch (Throwable e) {
            files.close();
            throw e;
        }
    }

    /** For a format that has no extra files. */
    public static ExtraFiles empty() {
        return new ExtraFiles();
    }

    /** New arrays, sorted by name. */
    public synchronized Map<String, byte[]> read() throws IOException {
        Map<String, byte[]> copies = new LinkedHashMap<>();
        for (Map.Entry<String, Content> file : files.entrySet()) {
            copies.put(file.getKey(), file.getValue().read());
        }
        return copies;
    }

    private void addDirectory(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return;
        }
        try (Stream<Path> paths = Files.walk(directory, FileVisitOption.FOLLOW_LINKS)) {
            for (Path path : paths.filter(Files::isRegularFile).toList()) {
                RandomAccessFile file = new RandomAccessFile(path.toFile(), "r");
                openFiles.add(file);
                boolean isEager = add(directory.relativize(path).toString(), file.length(), byteCount -> {
                    byte[] bytes = new byte[byteCount];
                    file.seek(0);
                    file.readFully(bytes);
                    return bytes;
                });
                if (isEager) {
                    openFiles.removeLast().close();
                }
            }
        }
    }

    private void addArchive(Path path, Pattern entryName) throws IOException {
        Archive archive = Archive.open(path);
        openFiles.add(archive);
        boolean isEager = true;
        for (ZipEntry entry : archive.files()) {
            Matcher name = entryName.matcher(entry.getName());
            if (name.matches()) {
                isEager &= add(name.group(1), entry.getSize(), byteCount -> {
                    try (InputStream content = archive.read(entry)) {
                        return content.readNBytes(byteCount + 1); // Reaching the end verifies the checksum.
                    }
                });
            }
        }
        if (isEager) {
            openFiles.removeLast().close();
        }
    }

    /** Returns whether the file has been read. */
    private boolean add(String name, long byteCount, Source source) throws IOException {
        if (byteCount <= MAX_EAGER_BYTES - eagerByteCount) {
            byte[] bytes = source.read((int) byteCount);
            eagerByteCount += byteCount;
            files.put(name, bytes::clone);
            return true;
        }
        files.put(name, () -> {
            if (byteCount > Math.min(Shapes.MAX_ARRAY, Runtime.getRuntime().maxMemory())) {
                throw new FileException(
                        FileException.Problem.TOO_LARGE,
                        "the extra file " + Names.quote(name) + " has " + byteCount
                                + " bytes, more than the heap or a Java array holds");
            }
            return source.read((int) byteCount);
        });
        return false;
    }

    @Override
    public synchronized void close() {
        for (Closeable file : openFiles) {
            try {
                file.close();
            } catch (IOException e) {
                Lifetime.logger().log(Level.WARNING, "Could not close an extra file", e);
            }
        }
    }
}
