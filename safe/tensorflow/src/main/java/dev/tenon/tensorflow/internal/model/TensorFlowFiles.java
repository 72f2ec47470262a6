package dev.tenon.tensorflow.internal.model;

import static dev.tenon.files.FileStart.SAVED_MODEL_NAMES;

import dev.tenon.Backend.Location;
import dev.tenon.ModelFormat;
import dev.tenon.files.FileStart;
import dev.tenon.files.NotAModel;
import dev.tenon.files.Staging;
import dev.tenon.support.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** Recognizes a GraphDef, and a SavedModel by its graph file. */
final class TensorFlowFiles {
    private TensorFlowFiles() {}

    static @Nullable Location recognize(Path path, Staging staging) throws IOException {
        if (Files.isDirectory(path)) {
            for (String name : SAVED_MODEL_NAMES) {
                if (Files.isRegularFile(path.resolve(name))) {
                    return recognize(path.resolve(name), staging);
                }
            }
            return null;
        }
        FileStart start = FileStart.of(path);
        if (start.isZip()) {
            return null;
        }
        if (start.isGraphDef()) {
            return new Location(staging.local(path), ModelFormat.GRAPH_DEF, null);
        }
        boolean isSavedModel = start.isBinarySavedModel() || start.isTextSavedModel();
        // With the right name and an unknown start, it is for TensorFlow to say what is wrong.
        if (SAVED_MODEL_NAMES.contains(String.valueOf(path.getFileName()))
                && (isSavedModel || start.other() == NotAModel.UNKNOWN)) {
            return locateSavedModel(Objects.requireNonNull(path.toAbsolutePath().getParent()), staging);
        }
        if (!isSavedModel) {
            return null;
        }
        Path directory = staging.createDirectory();
        try (InputStream content = Files.newInputStream(path)) {
            staging.add(directory, SAVED_MODEL_NAMES.get(start.isBinarySavedModel() ? 0 : 1), content);
        }
        return locateSavedModel(directory, staging);
    }

    private static Location locateSavedModel(Path directory, Staging staging) throws IOException {
        for (String name : List.of("variables", "assets")) {
            if (Files.isDirectory(directory.resolve(name))) {
                refuseLfsPointers(directory.resolve(name), name);
            }
        }
        Path local = staging.local(directory);
        // TensorFlow reads the path of the variables as a pattern, which then doesn't match itself.
        boolean isPattern = local.toAbsolutePath().toString().matches("(?s).*[*?\\[\\\\].*");
        return new Location(isPattern ? staging.link(local) : local, ModelFormat.SAVED_MODEL, "assets.extra");
    }

    /** A pointer in place of a vocabulary would load, and give wrong results. */
    private static void refuseLfsPointers(Path directory, String name) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            for (Path file : entries.filter(Files::isRegularFile).sorted().toList()) {
                if (FileStart.of(file).other() == NotAModel.LFS_POINTER) {
                    throw NotAModel.LFS_POINTER.refuse(Names.quote(name + "/" + file.getFileName()));
                }
            }
        }
    }
}
