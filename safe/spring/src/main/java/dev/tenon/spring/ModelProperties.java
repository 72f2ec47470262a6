package dev.tenon.spring;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.util.unit.DataSize;

/**
 * One model's properties. Those after {@code type} are the {@link LoadOptions} of the same names. Immutable.
 *
 * @param path File or directory of the model, or a resource with the prefix "classpath:".
 * @param type Class of the bean.
 * @param threads Most threads for one call; all cores by default.
 * @param int8 Whether to run large linear layers in 8-bit integers.
 * @param bfloat16 Whether to run large products in bfloat16.
 * @param rewrites Whether to optimize the graph.
 * @param processIsolation Whether to run the model in a worker process.
 * @param memoryLimit Most memory of the worker process.
 * @param tags Tags of a SavedModel.
 * @param outputs Outputs of a GraphDef or a Hugging Face model.
 * @param opLibraries Shared libraries of custom operators.
 */
public record ModelProperties(
        @Nullable String path,
        @DefaultValue("model") @NotNull Type type,
        @Nullable Integer threads,
        boolean int8,
        boolean bfloat16,
        @DefaultValue("true") boolean rewrites,
        boolean processIsolation,
        @Nullable DataSize memoryLimit,
        @Nullable List<@NotNull String> tags,
        @Nullable List<@NotNull String> outputs,
        @Nullable List<@NotNull String> opLibraries) {

    /** The class of a model's bean. All but the first need {@code tenon-text}. */
    public enum Type {
        /** A {@link Model}. */
        MODEL,
        /** A {@code TextEmbedder}. */
        EMBEDDER,
        /** A {@code Reranker}. */
        RERANKER,
        /** A {@code TextClassifier}. */
        CLASSIFIER
    }

    /** Throws an exception that names the property if a value is refused. */
    LoadOptions toLoadOptions(String modelName) {
        OptionsBuilder options = new OptionsBuilder(modelName);
        options.set("threads", threads, LoadOptions::withThreads);
        options.set("int8", int8, LoadOptions::withInt8);
        options.set("bfloat16", bfloat16, LoadOptions::withBfloat16);
        options.set("rewrites", rewrites, LoadOptions::withRewrites);
        options.set("process-isolation", processIsolation, LoadOptions::withProcessIsolation);
        options.set("memory-limit", memoryLimit, (base, limit) -> base.withMemoryLimit(limit.toBytes()));
        options.set("tags", tags, LoadOptions::withTags);
        options.set("outputs", outputs, LoadOptions::withOutputs);
        options.set(
                "op-libraries",
                opLibraries,
                (base, files) ->
                        base.withOpLibraries(files.stream().map(Path::of).toList()));
        return options.result;
    }

    private static final class OptionsBuilder {
        private final String modelName;
        private LoadOptions result = LoadOptions.defaults();

        OptionsBuilder(String modelName) {
            this.modelName = modelName;
        }

        <T> void set(String property, @Nullable T value, BiFunction<LoadOptions, T, LoadOptions> withValue) {
            try {
                result = value == null ? result : withValue.apply(result, value);
            } catch (IllegalArgumentException e) {
                throw new InvalidConfigurationPropertyValueException(
                        TenonProperties.formatName(modelName, property), value, e.getMessage());
            }
        }
    }
}
