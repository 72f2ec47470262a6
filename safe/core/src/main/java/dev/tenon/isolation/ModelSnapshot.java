package dev.tenon.isolation;

import dev.tenon.ModelFormat;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Copies a model, so that a restart loads the same bytes. A hard link would not survive a write in place. */
final class ModelSnapshot {
    private ModelSnapshot() {}

    /** Copies a file, or the entries of a directory that its format reads. */
    static void copy(Path source, ModelFormat format, Path target) throws IOException {
        if (!Files.isDirectory(source)) {
            Files.copy(source, target);
            return;
        }
        Files.createDirectory(target);
        try (Stream<Path> entries = Files.list(source)) {
            for (Path entry : entries.toList()) {
                String name = String.valueOf(entry.getFileName());
                if (isRead(name, source, format)) {
                    copyTree(entry, target.resolve(name));
                }
            }
        }
    }

    /** Checkpoints, other exports and version control often lie beside a model, and can be far larger. */
    private static boolean isRead(String name, Path directory, ModelFormat format) {
        return switch (format) {
            case SAVED_MODEL -> name.matches("saved_model\\.pb(txt)?|fingerprint\\.pb|variables|assets");
            case HUGGING_FACE ->
                !name.matches("\\..*|onnx|openvino|coreml|checkpoint-\\d+|.*\\.(onnx|h5|ot|msgpack|gguf)")
                        && !(name.equals("pytorch_model.bin") && Files.exists(directory.resolve("model.safetensors")));
            default -> !name.startsWith(".");
        };
    }

    private static void copyTree(Path source, Path target) throws IOException {
        try (Stream<Path> tree = Files.walk(source, FileVisitOption.FOLLOW_LINKS)) {
            for (Path path : tree.toList()) {
                Path copy = target.resolve(source.relativize(path));
                if (Files.isDirectory(path)) {
                    Files.createDirectory(copy);
                } else if (Files.isRegularFile(path)) {
                    Files.copy(path, copy);
                }
            }
        }
    }
}
