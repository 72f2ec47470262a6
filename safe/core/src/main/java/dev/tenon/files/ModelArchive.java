package dev.tenon.files;

import dev.tenon.files.FileException.Problem;
import dev.tenon.support.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import org.jetbrains.annotations.Nullable;

/** A zip file that was given as a model: one of PyTorch's own, a packed directory, or something else. */
public final class ModelArchive {
    private static final long EXPANSION_ALWAYS_ALLOWED = 256L << 20;
    private static final int MAX_EXPANSION_FACTOR = 100;
    private static final int MAX_UNPACKED_FILES = 100_000;
    private static final int MAX_PROBED_FILES = 1000;

    private final Archive archive;
    private final long length;
    private final String subject;
    private final List<? extends ZipEntry> files;

    public ModelArchive(Archive archive, long length, String subject) {
        this.archive = archive;
        this.length = length;
        this.subject = subject;
        this.files = archive.files().stream()
                .filter(file -> !name(file).endsWith("/") && !name(file).startsWith("__MACOSX/"))
                .toList();
    }

    public boolean isTorchScript() {
        return has("[^/]+/constants\\.pkl") && has("[^/]+/data\\.pkl");
    }

    public boolean isExportedProgram() {
        return has("[^/]+/archive_format") && has("[^/]+/models/[^/]+\\.json");
    }

    /** Checks the expanded size, and the checksum of each entry that {@code filter} accepts. */
    public void verify(Predicate<ZipEntry> filter) throws IOException {
        checkExpansion();
        archive.verify(filter);
    }

    /** Unpacks an archive that may hold a model, and says what any other is. */
    public Path unpack(Staging staging) throws IOException {
        boolean hasModel = hasModel();
        if (!hasModel || identify() != NotAModel.NUMPY) { // Arrays may lie beside a model.
            refuseIfKnown();
        }
        if (!hasModel && files.size() != 1) {
            throw new FileException(
                    Problem.UNSUPPORTED,
                    subject + " is a zip archive with no SavedModel or PyTorch model in it; it holds "
                            + Names.list(files.stream().map(ZipEntry::getName).toList()));
        }
        checkExpansion();
        Path directory = staging.createDirectory();
        if (files.size() > MAX_UNPACKED_FILES) {
            throw tooLarge("has " + files.size() + " files, which is past the limit of " + MAX_UNPACKED_FILES);
        }
        for (ZipEntry file : files) {
            Staging.resolve(directory, name(file));
        }
        if (archive.expandedSize() > Files.getFileStore(directory).getUsableSpace()) {
            throw tooLarge("unpacks to " + archive.expandedSize() + " bytes, for which java.io.tmpdir has no room");
        }
        for (ZipEntry file : files) {
            try (InputStream content = archive.read(file)) {
                staging.add(directory, name(file), content);
            }
        }
        return directory;
    }

    /** Throws if the entries show that this is a known kind of file other than a model. */
    public void refuseIfKnown() throws IOException {
        NotAModel known = hasSavedModel() ? null : identify();
        if (known != null) {
            throw known.refuse(subject);
        }
    }

    private @Nullable NotAModel identify() throws IOException {
        Optional<? extends ZipEntry> pickle = find("[^/]+/data\\.pkl");
        if (pickle.isPresent()) {
            try (InputStream content = archive.read(pickle.get())) {
                // A module's pickle starts by naming its class; weights are in a dict, a list or a bare tensor.
                return FileStart.of(content).bytes().matches("(?s)..c(?!collections\n|torch\\._utils\n).*")
                        ? NotAModel.TORCH_PICKLE
                        : NotAModel.TORCH_WEIGHTS;
            }
        }
        if (has("([^/]+/)?data/aotinductor/.*")) {
            return NotAModel.AOT_INDUCTOR;
        }
        if (has("serialized_exported_program\\.json")) {
            return NotAModel.OLD_EXPORT;
        }
        if (has("[^/]+/\\.data/extern_modules")) {
            return NotAModel.TORCH_PACKAGE;
        }
        if (has("model\\.weights\\.(h5|npz)")) {
            return NotAModel.KERAS_ARCHIVE;
        }
        if (has(".*\\.data-\\d{5}-of-\\d{5}")) {
            return NotAModel.CHECKPOINT;
        }
        return has("[^/]+\\.npy") ? NotAModel.NUMPY : null;
    }

    private void checkExpansion() throws FileException {
        long expanded = archive.expandedSize();
        if (expanded > EXPANSION_ALWAYS_ALLOWED && expanded / MAX_EXPANSION_FACTOR > length) {
            throw tooLarge("unpacks to " + expanded + " bytes, which is past the limit of " + MAX_EXPANSION_FACTOR
                    + " times its size; if you trust it, unpack it yourself or store it uncompressed");
        }
    }

    private FileException tooLarge(String problem) {
        return new FileException(Problem.TOO_LARGE, subject + " " + problem);
    }

    private boolean hasModel() throws IOException {
        if (hasSavedModel() || (has("(.*/)?config\\.json") && has(".*\\.safetensors"))) {
            return true;
        }
        for (ZipEntry file : files.subList(0, Math.min(files.size(), MAX_PROBED_FILES))) {
            try (InputStream content = archive.read(file)) {
                FileStart start = FileStart.of(content);
                if (start.isZip() || (start.isGraphDef() && !has(".*\\.data-\\d{5}-of-\\d{5}"))) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean hasSavedModel() {
        return has("(.*/)?saved_model\\.pb(txt)?");
    }

    private boolean has(String name) {
        return find(name).isPresent();
    }

    private Optional<? extends ZipEntry> find(String name) {
        Pattern pattern = Pattern.compile(name);
        return files.stream()
                .filter(file -> pattern.matcher(name(file)).matches())
                .findFirst();
    }

    private static String name(ZipEntry file) {
        return file.getName().replace('\\', '/');
    }
}
