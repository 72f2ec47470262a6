package dev.tenon.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RoundTripTest {
    private static final Tensor SMALL = Tensor.of(new int[] {1, 2, 3});

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(DType.class)
    void everyFormatGivesBackWhatItTook(DType dtype) {
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        tensors.put("z/scalar", random(dtype));
        tensors.put("größe", random(dtype, 2, 0, 3));
        tensors.put("several chunks", random(dtype, 3, 50_001));
        tensors.put("", SMALL);
        Path file = directory.resolve("tensors");
        if (dtype != DType.BFLOAT16) {
            Npz.write(file, tensors);
            assertThat(Npz.read(file)).containsExactlyEntriesOf(tensors);
            Npz.writeCompressed(file, tensors);
            assertThat(Npz.read(file)).containsExactlyEntriesOf(tensors);
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            tensors.values().forEach(tensor -> Npy.write(bytes, tensor));
            InputStream stream = new ByteArrayInputStream(bytes.toByteArray());
            tensors.values().forEach(tensor -> assertThat(Npy.read(stream)).isEqualTo(tensor));
        }
        if (dtype != DType.STRING && dtype != DType.COMPLEX128) {
            SafeTensors.write(file, tensors);
            assertThat(SafeTensors.read(file)).containsExactlyEntriesOf(tensors);
        }
    }

    @ParameterizedTest
    @EnumSource(DType.class)
    void jsonGivesBackWhatItTook(DType dtype) {
        Tensor tensor = random(dtype, 3, 200);
        if (dtype.isFloatingPoint()) {
            // JSON has one NaN, and the 16-bit floats compare by their bits.
            tensor = tensor.cast(DType.FLOAT64);
            tensor = Tensor.of(Arrays.stream(tensor.toDoubleArray())
                            .map(value -> Double.isNaN(value) ? Double.NaN : value)
                            .toArray())
                    .cast(dtype);
        }
        Map<String, Tensor> tensors = Map.of("x", tensor);
        assertThat(TensorJson.read(TensorJson.write(tensors), List.of(new TensorSpec("x", dtype, null)))
                        .tensors())
                .isEqualTo(tensors);
    }

    @Test
    void keepsBytesThatAreTextOnlyWhenJoined() {
        Tensor halves = Tensor.ofBytes(new byte[][] {{(byte) 0xc3}, {(byte) 0xa9}});
        Npy.write(directory.resolve("halves.npy"), halves);
        assertThat(Npy.read(directory.resolve("halves.npy"))).isEqualTo(halves);
    }

    @Test
    void readsChosenTensorsOnly() {
        Path file = Fixtures.corpus("tensor_files/metadata.safetensors");
        assertThat(SafeTensors.names(file)).containsExactlyInAnyOrder("encoder.0.weight", "step", "größe");
        assertThat(SafeTensors.read(file, List.of("step"))).isEqualTo(Map.of("step", Tensor.scalar(1200L)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SafeTensors.read(file, List.of("steps")))
                .withMessageContaining("did you mean 'step'");
    }

    @Test
    void refusesWhatAFormatCannotHoldAndKeepsTheOldFile() throws IOException {
        Path file = Files.writeString(directory.resolve("old"), "precious");
        String[] uneven = new String[5000];
        Arrays.fill(uneven, "");
        uneven[0] = "x".repeat(100_000);
        Map<String, Runnable> writes = Map.of(
                "bfloat16", () -> Npy.write(file, Tensor.zeros(DType.BFLOAT16, 1)),
                "ends in a NUL", () -> Npz.write(file, Map.of("a", SMALL, "b", Tensor.scalar("x\0"))),
                "pads every string", () -> Npy.write(file, Tensor.of(uneven)),
                "surrogate", () -> Npz.write(file, Map.of("\ud800", SMALL)),
                "write with Npz", () -> SafeTensors.write(file, Map.of("a", Tensor.scalar("text"))),
                "__metadata__", () -> SafeTensors.write(file, Map.of("__metadata__", SMALL)));
        writes.forEach((cause, write) ->
                assertThatIllegalArgumentException().isThrownBy(write::run).withMessageContaining(cause));
        assertThat(file).hasContent("precious");
    }

    @Test
    void aWriteThatFailsHalfwayLeavesOnlyTheOldFile() throws IOException {
        Path file = Files.writeString(directory.resolve("old"), "precious");
        Fixtures.assertRefused(
                () -> FileAccess.write(file, stream -> {
                    stream.write(new byte[1 << 20]);
                    throw new IOException("No space left on device");
                }),
                ErrorCode.IO_ERROR,
                "Cannot write " + file,
                "No space");
        assertThat(file).hasContent("precious");
        assertThat(directory.toFile().list()).containsExactly("old");
    }

    @Test
    void replacingAFileKeepsItsLinksAndPermissions() throws IOException {
        Path file = Files.writeString(directory.resolve("private.npy"), "old");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        Path link = Files.createSymbolicLink(directory.resolve("link.npy"), file);
        Npy.write(link, SMALL);
        assertThat(link).isSymbolicLink();
        assertThat(Npy.read(file)).isEqualTo(SMALL);
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void worksOnOtherFileSystems() throws IOException {
        try (FileSystem other = FileSystems.newFileSystem(directory.resolve("other.zip"), Map.of("create", "true"))) {
            Path file = other.getPath("tensors");
            Npz.write(file, Map.of("a", SMALL));
            assertThat(Npz.read(file)).isEqualTo(Map.of("a", SMALL));
            SafeTensors.write(file, Map.of("a", SMALL));
            assertThat(SafeTensors.read(file)).isEqualTo(Map.of("a", SMALL));
        }
    }

    private static Tensor random(DType dtype, long... shape) {
        Random random = new Random(7);
        int size = (int) Arrays.stream(shape).reduce(1, Math::multiplyExact);
        if (dtype == DType.STRING) {
            String[] texts = new String[size];
            Arrays.setAll(texts, i -> "a\0é東😀\u009b".repeat(random.nextInt(3)));
            return Tensor.of(texts, shape);
        }
        byte[] bytes = new byte[size * dtype.byteSize()];
        random.nextBytes(bytes);
        return Tensor.of(dtype, ByteBuffer.wrap(bytes), shape);
    }
}
