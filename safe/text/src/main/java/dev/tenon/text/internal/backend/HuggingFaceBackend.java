package dev.tenon.text.internal.backend;

import dev.tenon.LoadOptions;
import dev.tenon.ModelFormat;
import dev.tenon.files.Staging;
import dev.tenon.support.Names;
import dev.tenon.torch.graph.GraphBackend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** Recognizes a Hugging Face or sentence-transformers directory, and builds its graph. */
public final class HuggingFaceBackend extends GraphBackend {
    /** Files that only such a directory has. Any one of them lets a load name what else is missing. */
    private static final List<String> MARKER_FILE_NAMES = List.of(
            "model.safetensors",
            "model.safetensors.index.json",
            "pytorch_model.bin",
            "pytorch_model.bin.index.json",
            "adapter_config.json");

    /** For the service loader. */
    public HuggingFaceBackend() {}

    @Override
    public Set<ModelFormat> formats() {
        return Set.of(ModelFormat.HUGGING_FACE);
    }

    @Override
    public @Nullable Location recognize(Path path, Staging staging) throws IOException {
        return Files.isDirectory(path) && isModelDirectory(path)
                ? new Location(staging.local(path), ModelFormat.HUGGING_FACE, null)
                : null;
    }

    /** A directory that holds an exported model beside the configuration and tokenizer is left to that model's back end. */
    private static boolean isModelDirectory(Path directory) throws IOException {
        List<String> names;
        try (Stream<Path> entries = Files.list(directory)) {
            names = entries.map(entry -> String.valueOf(entry.getFileName())).toList();
        }
        if (names.stream().anyMatch(name -> name.startsWith("saved_model.pb"))) {
            return false;
        }
        boolean hasConfig = names.contains("config.json");
        boolean hasTokenizer = names.contains("tokenizer.json") || names.contains("tokenizer_config.json");
        boolean hasWeights = !Collections.disjoint(names, MARKER_FILE_NAMES);
        if ((hasConfig && hasWeights) || names.contains("modules.json")) {
            return true;
        }
        return hasTokenizer
                && (hasConfig || hasWeights)
                && names.stream().noneMatch(name -> name.matches(".*\\.(pt2?|pth|pb|zip)"));
    }

    @Override
    public void validate(ModelFormat format, LoadOptions options) {
        super.validate(format, options);
        for (String name : options.outputs()) {
            if (!TensorNames.OUTPUTS.contains(name)) {
                throw new IllegalArgumentException(
                        "a Hugging Face model has " + Names.unknown("output", name, TensorNames.OUTPUTS));
            }
        }
    }

    @Override
    protected LoadedModel buildModel(Location location, LoadOptions options) {
        return ModelGraph.load(location.path(), options);
    }
}
