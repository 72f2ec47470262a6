package dev.tenon.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tenon.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The files that the scripts in {@code generators} write. */
final class Fixtures {
    static final Path ROOT = Path.of(System.getProperty("tenon.root"), "safe/text/src/test/fixtures");

    private Fixtures() {}

    /** Python's results for a model; a field is null if the model has no such result. */
    record Expected(
            List<String> texts,
            String query,
            Map<String, long[][]> inputs,
            Map<String, float[]> outputs,
            int maxLength,
            float[][] embeddings,
            float[][] documents,
            float[][] queries,
            float[] scores,
            List<Map<String, Float>> labels,
            List<Map<String, Float>> pairLabels) {
        static Expected read(Path file) {
            try {
                return new Gson().fromJson(Files.readString(file), Expected.class);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        static Expected of(String modelName) {
            return read(getModel(modelName).resolve("expected.json"));
        }
    }

    static Path getTokenizer(String name) {
        return ROOT.resolve("tokenizers").resolve(name + ".json");
    }

    static Path getModel(String name) {
        return ROOT.resolve("models").resolve(name);
    }

    static List<String> listModels(Predicate<Expected> filter) throws IOException {
        try (Stream<Path> directories = Files.list(ROOT.resolve("models"))) {
            return directories
                    .map(directory -> directory.getFileName().toString())
                    .filter(name -> filter.test(Expected.of(name)))
                    .sorted()
                    .toList();
        }
    }

    /** Copies a model's directory into {@code parent}. */
    static Path copyModel(String name, Path parent) throws IOException {
        Path target = parent.resolve(name);
        try (Stream<Path> files = Files.walk(getModel(name))) {
            for (Path file : files.toList()) {
                Files.copy(file, target.resolve(getModel(name).relativize(file)));
            }
        }
        return target;
    }

    /** Sets a key of the JSON object in {@code file}. */
    static void setKey(Path file, String key, String json) throws IOException {
        JsonObject root = JsonParser.parseString(Files.readString(file)).getAsJsonObject();
        root.add(key, JsonParser.parseString(json));
        Files.writeString(file, root.toString());
    }

    static void assertClose(float[] actual, float[] expected) {
        assertThat(actual).containsExactly(expected, within(1e-4f));
    }

    static void assertClose(Tensor actual, float[][] expected) {
        assertThat(actual.shape()).containsExactly(expected.length, expected[0].length);
        assertClose(actual.toFloatArray(), Tensor.of(expected).toFloatArray());
    }
}
