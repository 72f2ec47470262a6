package dev.tenon.io;

import static dev.tenon.support.Checks.requireNonNull;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import dev.tenon.support.Text;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;

/** Opens files for the formats of this package, and puts the file's name into whatever goes wrong. */
final class FileAccess {
    private FileAccess() {}

    interface Reading<T> {
        T get() throws IOException;
    }

    interface Parser<T> {
        T parse(Input input) throws IOException;
    }

    interface Writer {
        void writeTo(OutputStream stream) throws IOException;
    }

    static <T> T read(Path path, Parser<T> parser) {
        return reading(requireNonNull(path, "path"), () -> {
            try (InputStream stream = Files.newInputStream(path)) {
                return parser.parse(
                        new Input(stream, Files.isRegularFile(path) ? Files.size(path) : Input.UNKNOWN_LENGTH));
            }
        });
    }

    static <T> T reading(Object source, Reading<T> reading) {
        TenonException failure;
        try {
            return reading.get();
        } catch (IOException e) {
            failure = TenonException.of(e);
        } catch (TenonException e) {
            failure = e;
        } catch (IllegalArgumentException e) {
            // A shape that no tensor can have is the fault of the file, not of the caller.
            failure = new TenonException(ErrorCode.CORRUPT_FILE, String.valueOf(e.getMessage()), e);
        } catch (OutOfMemoryError e) {
            failure = new TenonException(ErrorCode.RESOURCE_EXHAUSTED, "it doesn't fit into the heap; raise -Xmx", e);
        }
        throw TenonException.addContext("Cannot read " + Text.printable(source.toString()), failure);
    }

    /** Writes beside the file and then takes its place, so that a failure leaves what was there. */
    static void write(Path path, Writer writer) {
        try {
            if (!Files.exists(requireNonNull(path, "path"))) {
                replace(path, writer);
            } else if (Files.isRegularFile(path)) {
                replace(path.toRealPath(), writer);
            } else {
                writeThrough(Files.newOutputStream(path), writer);
            }
        } catch (IOException e) {
            throw cannotWrite(path, e);
        }
    }

    static RuntimeException cannotWrite(Object target, IOException failure) {
        return TenonException.addContext(
                "Cannot write " + Text.printable(target.toString()), TenonException.of(failure));
    }

    private static void replace(Path path, Writer writer) throws IOException {
        boolean exists = Files.exists(path);
        if (exists && !Files.isWritable(path)) {
            throw new AccessDeniedException(path.toString());
        }
        Path directory = path.toAbsolutePath().getParent();
        if (directory != null && !Files.exists(directory)) {
            throw new NoSuchFileException(directory.toString());
        }
        Path draft = path.resolveSibling(
                ".tenon-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
        try {
            try (OutputStream stream = Files.newOutputStream(draft, StandardOpenOption.CREATE_NEW)) {
                PosixFileAttributeView posix = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
                if (exists && posix != null) {
                    posix.setPermissions(Files.getPosixFilePermissions(path));
                }
                writeThrough(stream, writer);
            }
            Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void writeThrough(OutputStream stream, Writer writer) throws IOException {
        try (OutputStream buffered = new BufferedOutputStream(stream, Input.CHUNK / 2)) {
            writer.writeTo(buffered);
        }
    }

    /** Refuses a name that would come back changed. */
    static void checkText(String text, String what) {
        if (!UTF_8.newEncoder().canEncode(requireNonNull(text, what))) {
            throw new IllegalArgumentException(what + " has half a surrogate pair, which UTF-8 can't hold");
        }
    }

    /** Writes the elements of a numeric or {@code bool} tensor, little-endian. */
    static void writeElements(Tensor tensor, OutputStream stream) throws IOException {
        Storage storage = Tensors.storage(tensor);
        int length = storage.length();
        int width = tensor.dtype().byteSize() / tensor.dtype().valuesPerElement();
        byte[] chunk = new byte[(int) Math.min((long) length * width, Input.CHUNK)];
        ByteBuffer view = ByteBuffer.wrap(chunk).order(ByteOrder.LITTLE_ENDIAN);
        for (int done = 0; done < length; ) {
            int count = Math.min(length - done, Input.CHUNK / width);
            storage.write(done, count, view);
            stream.write(chunk, 0, count * width);
            done += count;
        }
    }
}
