package dev.tenon.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.benchmarks.engines.Library;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static Map<Library, Measurement> createResults(double tenonMillis) {
        Measurement peer = new Measurement(8, 0, 0, 0, 0);
        Measurement tenon = new Measurement(tenonMillis, 0, 0, 0, 0);
        return Map.of(
                Library.ONNX_RUNTIME,
                peer,
                Library.DJL,
                peer,
                Library.TF_JAVA,
                peer,
                Library.TENON_PT2,
                tenon,
                Library.TENON_TF,
                tenon);
    }

    @Test
    void comparesWithTheFirstLibraryAndMarksALoss() {
        Comparison comparison =
                new Comparison(List.of("a", "b"), Map.of("a", createResults(1), "b", createResults(16)));

        assertThat(comparison
                        .tabulateTimes(List.of(Library.ONNX_RUNTIME, Library.TENON_PT2), 1)
                        .toString())
                .contains("| 1.00 (8.00x) | 16.0 (**0.50x**) | 2.00x |");
        assertThat(Chart.draw(comparison)).contains(">8.00<", ">0.50<", ">2.00<");
    }

    @Test
    void replacesOnlyItsOwnPartOfAPage(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("page.md"), "before\n<!-- a -->\nold\n<!-- /a -->\nafter\n");

        new Page(file).fill("a", "new\n");

        assertThat(file).hasContent("before\n<!-- a -->\nnew\n<!-- /a -->\nafter\n");
    }
}
