package dev.tenon.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.DType;
import dev.tenon.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IncrementalFilesTest {
    private static final Tensor FIRST = Tensor.of(new int[][] {{1, 2}, {3, 4}});
    private static final Tensor SECOND = Tensor.of(new int[][] {{5, 6}});

    @TempDir
    Path directory;

    @Test
    void writesTheConcatenationOfTheParts() {
        Path file = directory.resolve("a.npy");
        IncrementalFiles.writeNpy(
                file, DType.INT32, new long[] {3, 2}, List.of(FIRST, SECOND).iterator());
        assertThat(Npy.read(file)).isEqualTo(Tensor.of(new int[][] {{1, 2}, {3, 4}, {5, 6}}));
    }

    @Test
    void keepsTheExistingFileIfThePartsDontMatchTheShape() throws IOException {
        Path file = Files.writeString(directory.resolve("a.npy"), "previous");
        for (long[] shape : List.of(new long[] {4, 2}, new long[] {3, 3})) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> IncrementalFiles.writeNpy(
                            file, DType.INT32, shape, List.of(FIRST, SECOND).iterator()))
                    .withMessageContaining("parts has");
        }
        assertThat(file).hasContent("previous");
        assertThat(directory.toFile().list()).containsExactly("a.npy");
    }
}
