package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.io.TensorJson;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesTest {
    private static final CorpusCase DIGITS = Corpus.torch("digits_mlp");

    @Test
    void convertsBetweenTensorFiles(@TempDir Path directory) throws IOException {
        Files.copy(DIGITS.directory().resolve("inputs/pixels.npy"), directory.resolve("pixels.npy"));
        assertThat(TensorFiles.convert(directory)).isEqualTo(Map.of("step", Tensor.scalar(7L)));
    }

    @Test
    void answersJsonWithJson() {
        try (Model model = DIGITS.load()) {
            String response = TensorFiles.handleRequest(
                    model, TensorJson.write(DIGITS.firstCall().inputs()));
            DIGITS.firstCall()
                    .assertMatches(Outputs.of(
                            TensorJson.read(response, model.defaultFunction().outputs())
                                    .tensors()));
        }
    }

    @Test
    void loadsFromEverySource() throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        URL[] resources = {Corpus.path("tensorflow").toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(resources, before);
                InputStream download = Files.newInputStream(DIGITS.model())) {
            thread.setContextClassLoader(loader);
            assertThat(ModelFiles.formats(Corpus.tensorflow("frozen_graph").model(), download))
                    .containsExactly(ModelFormat.GRAPH_DEF, ModelFormat.TORCHSCRIPT, ModelFormat.SAVED_MODEL);
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
