package dev.tenon;

import dev.tenon.files.Archive;
import dev.tenon.files.FileException;
import dev.tenon.files.FileStart;
import dev.tenon.files.ModelArchive;
import dev.tenon.files.NotAModel;
import dev.tenon.files.Staging;
import dev.tenon.support.Names;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/**
 * Follows a path, on any file system, through versions, wrapping directories and a zip, down to what a back end
 * recognizes. If none does, the file signatures say what the path holds.
 */
final class ModelSearch {
    private static final int MAX_DEPTH = 16;
    private static final int MAX_PROBED_ENTRIES = 1000;
    private static final String CHECKPOINT_FILE = ".*\\.(index|data-\\d{5}-of-\\d{5})";

    private final Staging staging;

    /** The current path, relative to the one that the user gave. */
    private String relativePath = "";

    private int depth;
    private boolean isUnpacked;

    ModelSearch(Staging staging) {
        this.staging = staging;
    }

    ModelFile find(Path path) throws IOException {
        boolean isDirectory = Files.isDirectory(path);
        if (!isDirectory && Files.notExists(path)) {
            if (Files.exists(path.resolveSibling(getName(path) + ".index"))) {
                // A checkpoint is named by the common prefix of its files.
                throw NotAModel.CHECKPOINT.refuse(describeSubject());
            }
            String base = path.getFileSystem().getPath("").toAbsolutePath().toString();
            throw new TenonException(
                    ErrorCode.NOT_FOUND,
                    "no such file or directory" + (path.isAbsolute() ? "" : " in " + Names.quote(base)));
        }
        Path readable = isDirectory || Files.isRegularFile(path) ? path : staging.local(path);
        for (Backend backend : Backends.ALL) {
            Backend.Location location = backend.recognize(readable, staging);
            if (location != null) {
                return new ModelFile(backend, location, staging);
            }
        }
        return isDirectory ? searchDirectory(readable) : searchFile(readable);
    }

    private ModelFile searchDirectory(Path directory) throws IOException {
        for (String name : FileStart.SAVED_MODEL_NAMES) {
            if (Files.isRegularFile(directory.resolve(name))) {
                return descend(directory.resolve(name));
            }
        }
        List<Path> entries = listEntries(directory);
        Optional<Path> newest = entries.stream()
                .filter(entry -> getName(entry).matches("\\d+") && Files.isDirectory(entry))
                .max(Comparator.comparing(entry -> new BigInteger(getName(entry))));
        if (newest.isPresent()) {
            return descend(newest.get());
        }
        if (entries.size() == 1 && (Files.isDirectory(entries.getFirst()) || Files.isRegularFile(entries.getFirst()))) {
            return descend(entries.getFirst());
        }
        List<String> names = entries.stream().map(ModelSearch::getName).toList();
        List<Path> models = new ArrayList<>();
        for (Path entry : entries.subList(0, Math.min(entries.size(), MAX_PROBED_ENTRIES))) {
            if (Files.isRegularFile(entry) && isModelFile(entry)) {
                models.add(entry);
            }
        }
        if (names.stream().anyMatch(name -> name.matches(CHECKPOINT_FILE))) {
            throw NotAModel.CHECKPOINT.refuse(describeSubject());
        }
        if (models.size() == 1) {
            return descend(models.getFirst());
        }
        refuseIfKnown(names);
        throw new TenonException(
                ErrorCode.UNSUPPORTED_FORMAT,
                names.isEmpty()
                        ? describeSubject() + " is an empty directory"
                        : describeSubject() + " is a directory with "
                                + (models.isEmpty() ? "no saved_model.pb and no numbered versions" : "several models")
                                + "; give the path of the model itself. It holds " + Names.list(names));
    }

    private void refuseIfKnown(List<String> names) throws FileException {
        if (names.contains("data.pkl") || names.contains("archive_format")) {
            throw NotAModel.TORCH_UNPACKED.refuse(describeSubject());
        }
        if (names.contains("config.json") && names.contains("model.weights.h5")) {
            throw NotAModel.KERAS_ARCHIVE.refuse(describeSubject());
        }
        if (names.contains("config.json") && names.stream().anyMatch(name -> name.matches(".*\\.(safetensors|bin)"))) {
            throw Backends.createMissingError(ModelFormat.HUGGING_FACE);
        }
    }

    private ModelFile descend(Path child) throws IOException {
        relativePath += (relativePath.isEmpty() ? "" : "/") + getName(child);
        if (++depth > MAX_DEPTH) {
            throw new TenonException(
                    ErrorCode.RESOURCE_EXHAUSTED, "no model lies within the limit of " + MAX_DEPTH + " directories");
        }
        return find(child);
    }

    private ModelFile searchFile(Path file) throws IOException {
        FileStart start = FileStart.of(file);
        if (start.isZip()) {
            return find(unpack(staging.local(file)));
        }
        if (start.isGraphDef()) {
            throw Backends.createMissingError(ModelFormat.GRAPH_DEF);
        }
        if (start.isBinarySavedModel() || start.isTextSavedModel()) {
            throw Backends.createMissingError(ModelFormat.SAVED_MODEL);
        }
        boolean isCheckpoint =
                start.other() != NotAModel.LFS_POINTER && getName(file).matches(CHECKPOINT_FILE);
        throw (isCheckpoint ? NotAModel.CHECKPOINT : start.other()).refuse(describeSubject());
    }

    private Path unpack(Path file) throws IOException {
        try (Archive archive = Archive.open(file)) {
            ModelArchive zip = new ModelArchive(archive, Files.size(file), describeSubject());
            ModelFormat format = findFormat(zip);
            if (format != null) {
                throw Backends.createMissingError(format);
            }
            if (isUnpacked) {
                zip.refuseIfKnown();
                throw new TenonException(
                        ErrorCode.UNSUPPORTED_FORMAT, describeSubject() + " is a zip in a zip; unpack one");
            }
            isUnpacked = true;
            return zip.unpack(staging);
        }
    }

    private boolean isModelFile(Path file) throws IOException {
        FileStart start = FileStart.of(file);
        if (!start.isZip()) {
            return start.isGraphDef();
        }
        try (Archive archive = Archive.open(staging.local(file))) {
            return findFormat(new ModelArchive(archive, Files.size(file), describeSubject())) != null;
        }
    }

    private static @Nullable ModelFormat findFormat(ModelArchive zip) {
        return zip.isTorchScript() ? ModelFormat.TORCHSCRIPT : zip.isExportedProgram() ? ModelFormat.PT2 : null;
    }

    private String describeSubject() {
        return relativePath.isEmpty() ? "it" : Names.quote(relativePath);
    }

    /** Leaves out what operating systems and tools hide in a directory. */
    private static List<Path> listEntries(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry -> !getName(entry).matches("\\..*|__MACOSX|Thumbs\\.db|desktop\\.ini"))
                    .sorted()
                    .toList();
        }
    }

    private static String getName(Path path) {
        return String.valueOf(path.getFileName());
    }
}
