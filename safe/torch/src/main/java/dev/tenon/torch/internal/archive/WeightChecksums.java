package dev.tenon.torch.internal.archive;

import dev.tenon.TenonException;
import dev.tenon.files.Archive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;

/**
 * The checksums of large weights, which are verified while they are loaded, before anything uses their values. Those of
 * all other entries are verified when the file is recognized.
 */
public final class WeightChecksums {
    private static final long MIN_DEFERRED_BYTES = 256 << 10;
    private static final Pattern WEIGHT_NAME =
            Pattern.compile("[^/]+/((data|constants)/\\d+|data/(weights|constants)/(weight|tensor)_\\d+)");

    private WeightChecksums() {}

    public static boolean isDeferred(ZipEntry entry) {
        return entry.getSize() >= MIN_DEFERRED_BYTES
                && WEIGHT_NAME.matcher(entry.getName()).matches();
    }

    /** Verifies every deferred entry of {@code file}. */
    public static void verify(Path file) {
        try (Archive archive = Archive.open(file)) {
            archive.verify(WeightChecksums::isDeferred);
        } catch (IOException e) {
            throw TenonException.of(e);
        }
    }
}
