package dev.tenon.io;

import static dev.tenon.ErrorCode.CORRUPT_FILE;
import static dev.tenon.io.Fixtures.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedFilesTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"float32.npy", "unicode.npy", "positional.npz", "metadata.safetensors"})
    void everyTruncationIsRefused(String name) throws IOException {
        byte[] whole = Files.readAllBytes(Fixtures.corpus("tensor_files/" + name));
        for (int length = 0; length < whole.length; length++) {
            Path file = Files.write(directory.resolve(name), Arrays.copyOf(whole, length));
            assertThatExceptionOfType(TenonException.class)
                    .isThrownBy(() -> read(file))
                    .withMessageStartingWith("Cannot read " + file);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "<f8; 2000000000,; 8; CORRUPT_FILE; needs 16000000000 bytes",
                "<U1; 2000000000,; 8; CORRUPT_FILE; truncated",
                "<f4; 4294967296, 4294967296; 0; CORRUPT_FILE; overflows",
                "<f4; -1,; 0; CORRUPT_FILE; negative",
                "<f4; 1,,2; 8; CORRUPT_FILE; invalid shape",
                "<f4; 1,; 8; CORRUPT_FILE; more data follows",
                "<U0; 2000000000,; 0; RESOURCE_EXHAUSTED; no width",
                "<f16; 1,; 16; UNSUPPORTED_FORMAT; f16",
                "<V2; 1,; 2; UNSUPPORTED_FORMAT; bfloat16"
            })
    void anNpyHeaderIsNotTakenAtItsWord(String descr, String shape, int data, ErrorCode code, String words)
            throws IOException {
        Path file = Files.write(directory.resolve("a.npy"), Fixtures.npy(descr, shape, data));
        assertRefused(() -> Npy.read(file), code, words);
    }

    @Test
    void aStreamIsNotTakenAtItsWordEither() {
        byte[] claim = Fixtures.npy("<f8", "2000000000,", 1 << 21);
        assertRefused(() -> Npy.read(new ByteArrayInputStream(claim)), CORRUPT_FILE, "only 2097152");
    }

    @Test
    void readsTheLongsOfPython2() throws IOException {
        Path file = Files.write(directory.resolve("a.npy"), Fixtures.npy("<i4", "1L, 2L", 8));
        assertThat(Npy.read(file)).isEqualTo(Tensor.of(new int[2], 1, 2));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "{'a':{'dtype':'F32','shape':[500000000],'data_offsets':[0,2000000000]}}; 4; needs 2000000000 bytes",
                "{'a':{'dtype':'F32','shape':[2],'data_offsets':[0,4]}}; 4; has 4 bytes",
                "{'a':{'dtype':'U8','shape':[1],'data_offsets':[1,2]}}; 2; lies at bytes 1 to 2",
                "{'a':{'dtype':'U8','shape':[1],'data_offsets':[0,1]}}; 3; 2 bytes follow",
                "{'a':{'dtype':'U8','shape':[1]}}; 1; needs a dtype",
                "{'a':{'dtype':'U8','shape':[1.5],'data_offsets':[0,1]}}; 1; header is corrupt",
                "{'a':{'dtype':'U8','shape':[0],'data_offsets':[0,0]},'a':{'dtype':'U8','shape':[0],'data_offsets':[0,0]}}; 0; twice",
                "{}{}; 0; header is corrupt"
            })
    void aSafetensorsHeaderIsNotTakenAtItsWord(String header, int data, String words) throws IOException {
        Path file = Files.write(directory.resolve("a.safetensors"), Fixtures.safetensors(header, data));
        assertRefused(() -> SafeTensors.read(file), CORRUPT_FILE, words);
    }

    @Test
    void deepNestingInAHeaderIsRefused() throws IOException {
        Path file =
                Files.write(directory.resolve("deep"), Fixtures.safetensors("{'a':{'x':" + "[".repeat(1_000_000), 0));
        assertRefused(() -> SafeTensors.read(file), CORRUPT_FILE, "Nesting limit");
    }

    @Test
    void anUnknownDtypeSpoilsOnlyItsOwnTensor() throws IOException {
        String header = "{'a':{'dtype':'F8_E4M3','shape':[1],'data_offsets':[0,1]},"
                + "'b':{'dtype':'I8','shape':[],'data_offsets':[1,2]}}";
        Path file = Files.write(directory.resolve("a.safetensors"), Fixtures.safetensors(header, 2));
        assertRefused(() -> SafeTensors.read(file), ErrorCode.UNSUPPORTED_FORMAT, "'a'", "F8_E4M3");
        assertThat(SafeTensors.read(file, List.of("b"))).containsEntry("b", Tensor.scalar((byte) 0));
    }

    @Test
    void aFlippedBitInAnNpzFailsItsChecksum() throws IOException {
        Path file = directory.resolve("a.npz");
        Npz.write(file, Map.of("a", Tensor.of(new float[1000])));
        byte[] bytes = Files.readAllBytes(file);
        bytes[2000] ^= 1;
        Files.write(file, bytes);
        assertRefused(() -> Npz.read(file), CORRUPT_FILE, "'a.npy' fails its checksum");
    }

    @Test
    void theSizesInAZipIndexAreChecked() throws IOException {
        ByteBuffer zip = ByteBuffer.wrap(Fixtures.zip(Map.of("a.npy", Fixtures.npy("<f4", "250000000,", 4))))
                .order(ByteOrder.LITTLE_ENDIAN);
        int indexOffset = zip.getInt(zip.limit() - 6);
        zip.putInt(indexOffset + 24, 1_000_000_100);
        Path file = Files.write(directory.resolve("a.npz"), zip.array());
        assertRefused(() -> Npz.read(file), CORRUPT_FILE, "claims more than the file holds");
    }

    @Test
    void namesAMissingFileAndAWrongKindOfFile() {
        assertRefused(() -> Npz.read(directory.resolve("absent")), ErrorCode.NOT_FOUND, "absent");
        assertRefused(() -> Npy.read(Fixtures.corpus("tensor_files/plain.npz")), ErrorCode.UNSUPPORTED_FORMAT, "Npz");
        assertRefused(() -> Npz.read(Fixtures.corpus("refused/state_dict.pt")), ErrorCode.UNSUPPORTED_FORMAT, ".pkl");
        assertRefused(
                () -> Npy.write(directory.resolve("absent/a.npy"), Tensor.scalar(1)), ErrorCode.NOT_FOUND, "absent");
    }

    private static Object read(Path file) {
        String name = file.toString();
        return name.endsWith(".npy") ? Npy.read(file) : name.endsWith(".npz") ? Npz.read(file) : SafeTensors.read(file);
    }
}
