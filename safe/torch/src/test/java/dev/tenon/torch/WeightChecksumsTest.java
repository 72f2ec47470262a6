package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ErrorCode;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.testing.Corpus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checksum of a large weight is verified during the load, and not when its file is recognized. */
class WeightChecksumsTest {
    private static final String MARKER = "end of the weight";

    @ParameterizedTest
    @CsvSource({
        "digits_mlp, data/0",
        "export_cnn, data/weights/weight_0",
        "export_cnn, data/weights/weight_999",
    })
    void aFlippedBitInALargeWeightFailsTheLoad(String model, String weight, @TempDir Path directory)
            throws IOException {
        byte[] bytes = enlargeEntry(Corpus.torch(model).model(), weight);
        Model.load(Files.write(directory.resolve("intact"), bytes)).close();

        bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf(MARKER)] ^= 1;
        Path damaged = Files.write(directory.resolve("damaged"), bytes);
        assertThatThrownBy(() -> Model.load(damaged))
                .hasMessageContaining(weight + "' fails its checksum")
                .isInstanceOfSatisfying(
                        TenonException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.CORRUPT_FILE));
    }

    /** A copy of the archive in which one entry, which is added if it is missing, is padded to a megabyte. */
    private static byte[] enlargeEntry(Path file, String name) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipFile source = new ZipFile(file.toFile());
                ZipOutputStream target = new ZipOutputStream(bytes)) {
            target.setLevel(Deflater.NO_COMPRESSION);
            String firstName = source.entries().nextElement().getName();
            String fullName = firstName.substring(0, firstName.indexOf('/') + 1) + name;
            byte[] weight = {};
            for (ZipEntry entry : source.stream().toList()) {
                byte[] content = source.getInputStream(entry).readAllBytes();
                if (entry.getName().equals(fullName)) {
                    weight = content;
                } else {
                    target.putNextEntry(new ZipEntry(entry.getName()));
                    target.write(content);
                }
            }
            target.putNextEntry(new ZipEntry(fullName));
            target.write(Arrays.copyOf(weight, 1 << 20));
            target.write(MARKER.repeat(4).getBytes(StandardCharsets.ISO_8859_1));
        }
        return bytes.toByteArray();
    }
}
