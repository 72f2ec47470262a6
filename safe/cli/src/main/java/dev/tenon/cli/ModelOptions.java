package dev.tenon.cli;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Which model to load, and how. */
final class ModelOptions {
    @Parameters(
            index = "0",
            paramLabel = "MODEL",
            description = "A SavedModel, GraphDef, TorchScript or .pt2 model, or a Hugging Face directory.")
    Path path;

    @Option(names = "--tags", split = ",", paramLabel = "TAG", description = "A SavedModel's tags (default: serve).")
    List<String> tags = new ArrayList<>();

    @Option(
            names = "--fetch",
            split = ",",
            paramLabel = "TENSOR",
            description = "The outputs of a GraphDef or a Hugging Face model.")
    List<String> outputs = new ArrayList<>();

    @Option(names = "--op-library", paramLabel = "FILE", description = "A shared library of custom ops.")
    List<Path> opLibraries = new ArrayList<>();

    @Mixin
    RuntimeOptions runtime = new RuntimeOptions();

    LoadOptions loadOptions() {
        LoadOptions options = runtime.toLoadOptions().withOutputs(outputs).withOpLibraries(opLibraries);
        return tags.isEmpty() ? options : options.withTags(tags);
    }

    Model load() {
        return Model.load(path, loadOptions());
    }

    /** The library's messages name its Java options; here the user needs the flags. */
    static String withFlagNames(String message) {
        return message.replaceAll("(LoadOptions\\.)?\\bwithTags\\b", "--tags")
                .replaceAll("(LoadOptions\\.)?\\bwithOutputs\\b", "--fetch")
                .replaceAll("(LoadOptions\\.)?\\bwithSample\\b", "--tune")
                .replaceAll("(LoadOptions\\.)?\\bwithInt8\\b", "--int8")
                .replaceAll("(LoadOptions\\.)?\\bwithOpLibraries\\b", "--op-library");
    }
}
