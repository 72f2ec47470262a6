package dev.tenon.spark;

import dev.tenon.ModelFile;
import dev.tenon.ModelFormat;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.codec.digest.DigestUtils;

/** A model's file, or its directory as a zip, in pieces because it may be larger than an array. Immutable. */
final class ModelBytes implements Serializable {
    @Serial
    private static final long serialVersionUID = 1L;

    private static final int PIECE_BYTES = 16 << 20;
    /** One time for every entry, so that equal directorys give equal bytes. */
    private static final LocalDateTime ENTRY_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

    final byte[][] pieces;

    ModelBytes(byte[][] pieces) {
        this.pieces = pieces;
    }

    static ModelBytes read(InputStream stream) throws IOException {
        List<byte[]> pieces = new ArrayList<>();
        for (byte[] piece = stream.readNBytes(PIECE_BYTES); piece.length > 0; piece = stream.readNBytes(PIECE_BYTES)) {
            pieces.add(piece);
        }
        return new ModelBytes(pieces.toArray(byte[][]::new));
    }

    static ModelBytes read(ModelFile model) throws IOException {
        if (model.format() == ModelFormat.HUGGING_FACE) {
            return readHuggingFaceDirectory(model.path());
        }
        return Files.isDirectory(model.path()) ? readDirectory(model.path(), _ -> true) : read(model.path());
    }

    /** Leaves out what a download also holds: the same weights in other formats, and Git's copies. */
    static ModelBytes readHuggingFaceDirectory(Path directory) throws IOException {
        return readDirectory(directory, name -> name.matches("[^.].*\\.(json|safetensors)"));
    }

    private static ModelBytes readDirectory(Path directory, Predicate<String> isIncluded) throws IOException {
        Path zip = Files.createTempFile("tenon-spark", ".zip");
        try {
            zip(directory, isIncluded, Files.newOutputStream(zip));
            return read(zip);
        } finally {
            Files.delete(zip);
        }
    }

    InputStream stream() {
        return new SequenceInputStream(Collections.enumeration(
                Arrays.stream(pieces).map(ByteArrayInputStream::new).toList()));
    }

    String sha256() throws IOException {
        return DigestUtils.sha256Hex(stream());
    }

    private static ModelBytes read(Path file) throws IOException {
        try (InputStream stream = Files.newInputStream(file)) {
            return read(stream);
        }
    }

    private static void zip(Path directory, Predicate<String> isIncluded, OutputStream target) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(target));
                Stream<Path> files = Files.walk(directory, FileVisitOption.FOLLOW_LINKS)) {
            // Weights barely compress, and Spark compresses what it broadcasts.
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (Path file : files.filter(path -> Files.isRegularFile(path)
                            && isIncluded.test(directory.relativize(path).toString()))
                    .sorted()
                    .toList()) {
                ZipEntry entry = new ZipEntry(directory.relativize(file).toString());
                entry.setTimeLocal(ENTRY_TIME);
                zip.putNextEntry(entry);
                Files.copy(file, zip);
            }
        }
    }
}
