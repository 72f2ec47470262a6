package dev.tenon.testing;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.Tensor;
import dev.tenon.io.Npy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jetbrains.annotations.Nullable;

/** A model with the calls that Python made of it, as the corpus's README describes {@code case.json}. */
public record CorpusCase(Path directory, JsonObject json) {
    public static CorpusCase read(Path directory) {
        try {
            String text = Files.readString(directory.resolve("case.json"));
            return new CorpusCase(directory, JsonParser.parseString(text).getAsJsonObject());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Path model() {
        return directory.resolve(json.get("model").getAsString());
    }

    public ModelFormat format() {
        return ModelFormat.valueOf(json.get("format").getAsString().toUpperCase(Locale.ROOT));
    }

    /** Loads the model as its first call needs it. */
    public Model load() {
        return load(LoadOptions.defaults());
    }

    public Model load(LoadOptions options) {
        return Model.load(model(), firstCall().loadOptions(options));
    }

    public Call firstCall() {
        return new Call(this, directory, json);
    }

    public List<Call> calls() {
        List<Call> calls = new ArrayList<>(List.of(firstCall()));
        if (json.has("then")) {
            for (JsonElement later : json.getAsJsonArray("then")) {
                JsonObject keys = later.getAsJsonObject();
                calls.add(new Call(this, directory.resolve(keys.get("folder").getAsString()), keys));
            }
        }
        return calls;
    }

    @Override
    public String toString() {
        return directory.getName(directory.getNameCount() - 2) + "/" + directory.getFileName();
    }

    static List<String> strings(JsonObject keys, String key) {
        return keys.has(key)
                ? keys.getAsJsonArray(key).asList().stream()
                        .map(JsonElement::getAsString)
                        .toList()
                : List.of();
    }

    /** One call. Tensors come under the names that Tenon uses, so a GraphDef's are those of its graph. */
    public record Call(CorpusCase owner, Path directory, JsonObject json) {
        /** {@code options} with this call's tags, or a GraphDef's outputs. */
        public LoadOptions loadOptions(LoadOptions options) {
            if (owner.json.has("outputs")) {
                return options.withOutputs(owner.json.getAsJsonObject("outputs").keySet().stream()
                        .map(this::outputName)
                        .toList());
            }
            return json.has("tags") ? options.withTags(strings(json, "tags")) : options;
        }

        public ModelFunction function(Model model) {
            String name = text("function");
            return name == null ? model.defaultFunction() : model.function(name);
        }

        /** A fresh, modifiable map. */
        public Map<String, Tensor> inputs() {
            return tensors("inputs", name -> renamed("inputs", name).replaceFirst(":0$", ""));
        }

        public Map<String, Tensor> expected() {
            return tensors("expected", this::outputName);
        }

        public RunOptions runOptions() {
            return RunOptions.defaults()
                    .withNone(strings(json, "none").stream()
                            .filter(name -> !name.equals("output") && !name.startsWith("output."))
                            .toList());
        }

        public @Nullable String error() {
            return text("error");
        }

        public boolean endless() {
            return json.has("endless") && json.get("endless").getAsBoolean();
        }

        public Outputs run(Model model) {
            return function(model).run(inputs(), runOptions());
        }

        /** Asserts that these are the outputs that Python gave, within the case's tolerances. */
        public void assertMatches(Outputs outputs) {
            TensorAssertions.assertClose(
                    toString(),
                    outputs.asMap(),
                    expected(),
                    owner.json.get("rtol").getAsDouble(),
                    owner.json.get("atol").getAsDouble(),
                    strings(owner.json, "random"));
        }

        @Override
        public String toString() {
            return owner + (directory.equals(owner.directory) ? "" : "/" + directory.getFileName());
        }

        @Nullable
        String text(String key) {
            return json.has(key) && !json.get(key).isJsonNull() ? json.get(key).getAsString() : null;
        }

        private String outputName(String name) {
            return renamed("outputs", name);
        }

        private String renamed(String key, String name) {
            return owner.json.has(key)
                    ? owner.json.getAsJsonObject(key).get(name).getAsString()
                    : name;
        }

        private Map<String, Tensor> tensors(String subdirectory, UnaryOperator<String> rename) {
            Map<String, Tensor> tensors = new LinkedHashMap<>();
            for (Path file : Corpus.list(directory.resolve(subdirectory))) {
                tensors.put(rename.apply(file.getFileName().toString().replaceFirst("\\.npy$", "")), Npy.read(file));
            }
            return tensors;
        }
    }
}
