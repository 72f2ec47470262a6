package dev.tenon.torch.internal;

import dev.tenon.Backend.Location;
import dev.tenon.ErrorCode;
import dev.tenon.ModelFormat;
import dev.tenon.TenonException;
import dev.tenon.files.Archive;
import dev.tenon.files.FileStart;
import dev.tenon.files.ModelArchive;
import dev.tenon.files.Staging;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.archive.WeightChecksums;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import org.jetbrains.annotations.Nullable;

/** Recognizes PyTorch's archives, and refuses damaged ones that libtorch would run or crash on. */
final class TorchFiles {
    /** The pickle opcodes for the number 0, the end of a tuple, and a reference to stored data. */
    private static final int END_OF_EMPTY_STORAGE = 0x4b_00_74_51;

    private TorchFiles() {}

    static @Nullable Location recognize(Path path, Staging staging) throws IOException {
        if (Files.isDirectory(path) || !FileStart.of(path).isZip()) {
            return null;
        }
        Path file = staging.local(path);
        try (Archive archive = Archive.open(file)) {
            ModelArchive zip = new ModelArchive(archive, Files.size(file), "it");
            if (!zip.isTorchScript() && !zip.isExportedProgram()) {
                return null;
            }
            zip.verify(entry -> !WeightChecksums.isDeferred(entry)); // libtorch checks no checksum.
            checkEmptyWeights(archive, "data");
            checkEmptyWeights(archive, "constants");
            return new Location(file, zip.isTorchScript() ? ModelFormat.TORCHSCRIPT : ModelFormat.PT2, "extra");
        }
    }

    /**
     * libtorch checks the size of a TorchScript weight unless its entry is empty, and then reads from address 0. So the
     * pickle must declare as many storages of no elements as there are empty entries.
     */
    private static void checkEmptyWeights(Archive archive, String kind) throws IOException {
        List<String> emptyNames = archive.files().stream()
                .filter(file -> file.getSize() == 0)
                .map(ZipEntry::getName)
                .filter(Pattern.compile("[^/]+/" + kind + "/\\d+").asMatchPredicate())
                .toList();
        Pattern pickleName = Pattern.compile("[^/]+/" + kind + "\\.pkl");
        for (ZipEntry file : emptyNames.isEmpty() ? List.<ZipEntry>of() : archive.files()) {
            if (pickleName.matcher(file.getName()).matches() && countEmptyStorages(archive, file) < emptyNames.size()) {
                throw new TenonException(
                        ErrorCode.CORRUPT_FILE,
                        "it has no data for a weight, in " + Names.list(emptyNames)
                                + "; it is corrupt, or was saved from the meta device");
            }
        }
    }

    private static int countEmptyStorages(Archive archive, ZipEntry pickle) throws IOException {
        int count = 0;
        try (InputStream content = new BufferedInputStream(archive.read(pickle))) {
            int lastFour = 0;
            for (int next = content.read(); next >= 0; next = content.read()) {
                lastFour = lastFour << Byte.SIZE | next;
                count += lastFour == END_OF_EMPTY_STORAGE ? 1 : 0;
            }
        }
        return count;
    }
}
