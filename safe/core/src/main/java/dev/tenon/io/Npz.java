package dev.tenon.io;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.files.Archive;
import dev.tenon.files.Staging;
import dev.tenon.support.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jetbrains.annotations.NotNull;

/** Reads and writes the files of {@code numpy.savez}: named {@link Npy} arrays. Thread-safe; no file stays open. */
public final class Npz {
    private static final String SUFFIX = ".npy";
    /** A fixed date, so that equal tensors give equal files. */
    private static final LocalDateTime DATE = LocalDateTime.of(1980, 1, 2, 0, 0);

    private Npz() {}

    /**
     * Reads every array, compressed or not, into an unmodifiable map in the file's order.
     *
     * @throws TenonException if the file is missing or damaged, or an array holds objects, records or dates
     */
    public static @NotNull Map<@NotNull String, @NotNull Tensor> read(@NotNull Path path) {
        return FileAccess.reading(requireNonNull(path, "path"), () -> {
            try (Staging staging = new Staging();
                    Archive archive = Archive.open(staging.local(path))) {
                return readAll(archive);
            }
        });
    }

    /** Writes a file as {@code numpy.savez} does, or leaves an existing one as it was; see {@link Npy#write}. */
    public static void write(@NotNull Path path, @NotNull Map<@NotNull String, @NotNull Tensor> tensors) {
        write(path, tensors, false);
    }

    /** Like {@link #write}, deflated as {@code numpy.savez_compressed} does. */
    public static void writeCompressed(@NotNull Path path, @NotNull Map<@NotNull String, @NotNull Tensor> tensors) {
        write(path, tensors, true);
    }

    private static Map<String, Tensor> readAll(Archive archive) throws IOException {
        Input.checkFitsHeap(archive.expandedSize());
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        for (ZipEntry file : archive.files()) {
            String name = file.getName();
            if (name.startsWith("__MACOSX/")) {
                continue;
            }
            if (!name.endsWith(SUFFIX)) {
                throw new TenonException(
                        ErrorCode.UNSUPPORTED_FORMAT, "it is not an .npz file: it holds " + Names.quote(name));
            }
            String key = name.substring(0, name.length() - SUFFIX.length());
            try (InputStream content = archive.read(file)) {
                tensors.put(key, Npy.parseWhole(new Input(content, file.getSize())));
            } catch (TenonException | IllegalArgumentException e) {
                throw TenonException.addContext("array " + Names.quote(key), e);
            }
        }
        return Collections.unmodifiableMap(tensors);
    }

    private static void write(Path path, Map<String, Tensor> tensors, boolean compressed) {
        Map<ZipEntry, FileAccess.Writer> arrays = new LinkedHashMap<>();
        requireNonNull(tensors, "tensors").forEach((name, tensor) -> {
            FileAccess.checkText(name, "a tensor's name");
            try {
                if (name.indexOf('\0') >= 0) {
                    throw new IllegalArgumentException("NumPy would cut the name at its NUL");
                }
                arrays.put(new ZipEntry(name + SUFFIX), Npy.writer(tensor));
            } catch (IllegalArgumentException e) {
                throw TenonException.addContext("Tensor " + Names.quote(name), e);
            }
        });
        FileAccess.write(path, stream -> {
            try (ZipOutputStream zip = new ZipOutputStream(stream)) {
                for (Map.Entry<ZipEntry, FileAccess.Writer> array : arrays.entrySet()) {
                    array.getKey().setTimeLocal(DATE);
                    if (!compressed) {
                        describeStored(array.getKey(), array.getValue());
                    }
                    zip.putNextEntry(array.getKey());
                    array.getValue().writeTo(zip);
                }
            }
        });
    }

    /** A stored entry's size and checksum come before its data, so the data is produced twice and never held. */
    private static void describeStored(ZipEntry entry, FileAccess.Writer content) throws IOException {
        CRC32 checksum = new CRC32();
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(0);
        content.writeTo(new OutputStream() {
            @Override
            public void write(int value) {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int count) {
                checksum.update(bytes, offset, count);
                entry.setSize(entry.getSize() + count);
            }
        });
        entry.setCrc(checksum.getValue());
    }
}
