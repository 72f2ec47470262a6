package dev.tenon.spark;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.LoadOptions;
import dev.tenon.spark.OutputColumn.Form;
import dev.tenon.support.Names;
import java.io.Serial;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Turns a string column into embedding vectors, with a Hugging Face or sentence-transformers directory. A null text
 * gets a null vector. It needs {@code tenon-text}.
 *
 * <p>It holds a copy of the model's files on the heap, which goes to the executors and into a saved pipeline; there is
 * nothing to close. Like every Spark stage, its setters change it and are not thread-safe.
 */
public final class TextEmbeddingTransformer extends Transformer implements MLWritable {
    @Serial
    private static final long serialVersionUID = 1L;

    private final String uid;
    private final Param<String> inputCol;
    private final Param<String> outputCol;
    private final Param<String> outputType;
    private final Param<String> prompt;
    private final IntParam batchSize;
    private @Nullable PackedModel model;

    /** For Spark, which copies and loads stages through this constructor. Use {@link #of(Path)}. */
    public TextEmbeddingTransformer(@NotNull String uid) {
        this.uid = uid;
        inputCol = new Param<>(uid, "inputCol", "the column of texts");
        outputCol = new Param<>(uid, "outputCol", "the new column of vectors");
        outputType = new Param<>(
                uid,
                "outputType",
                "'vector' for ML vectors, or 'array' for array<float>",
                ParamValidators.inArray(List.of("vector", "array")));
        prompt = new Param<>(uid, "prompt", "the text to put before each text, in place of the model's default prompt");
        batchSize =
                new IntParam(uid, "batchSize", "the most texts that are embedded together", ParamValidators.gtEq(1));
        setDefault(inputCol, "text");
        setDefault(outputCol, "embedding");
        setDefault(outputType, "vector");
        setDefault(batchSize, 256);
    }

    /**
     * Copies the model in a local directory.
     *
     * @throws dev.tenon.TenonException if it doesn't load
     */
    public static @NotNull TextEmbeddingTransformer of(@NotNull Path directory) {
        return of(directory, LoadOptions.defaults());
    }

    /** Like {@link #of(Path)}, with options. Threads follow {@code spark.task.cpus}. */
    public static @NotNull TextEmbeddingTransformer of(@NotNull Path directory, @NotNull LoadOptions options) {
        return new TextEmbeddingTransformer(Identifiable.randomUID("tenonText"))
                .holding(EmbedPartition.pack(
                        requireNonNull(directory, "directory"), requireNonNull(options, "options")));
    }

    /** Reads what {@link #write} wrote; a pipeline finds it by this name. */
    public static @NotNull MLReader<@NotNull TextEmbeddingTransformer> read() {
        return new SavedForm.Reader<>(TextEmbeddingTransformer::holding);
    }

    /** Loads a saved stage, with its model, from any file system that Spark reads. */
    public static @NotNull TextEmbeddingTransformer load(@NotNull String path) {
        return read().load(requireNonNull(path, "path"));
    }

    /** The column of texts; {@code text} by default. */
    public @NotNull TextEmbeddingTransformer setInputCol(@NotNull String column) {
        set(inputCol, requireNonNull(column, "column"));
        return this;
    }

    /** The new column; {@code embedding} by default. */
    public @NotNull TextEmbeddingTransformer setOutputCol(@NotNull String column) {
        set(outputCol, requireNonNull(column, "column"));
        return this;
    }

    /** {@code vector}, the default, for ML vectors, or {@code array} for {@code array<float>}. */
    public @NotNull TextEmbeddingTransformer setOutputType(@NotNull String type) {
        set(outputType, requireNonNull(type, "type"));
        return this;
    }

    /** The text to put before each text, such as {@code "passage: "}, in place of the model's default prompt. */
    public @NotNull TextEmbeddingTransformer setPrompt(@NotNull String text) {
        set(prompt, requireNonNull(text, "text"));
        return this;
    }

    /** The most texts that are embedded together; 256 by default. */
    public @NotNull TextEmbeddingTransformer setBatchSize(int textCount) {
        set(batchSize, textCount);
        return this;
    }

    /** See {@link #setInputCol}. */
    public @NotNull Param<@NotNull String> inputCol() {
        return inputCol;
    }

    /** See {@link #setOutputCol}. */
    public @NotNull Param<@NotNull String> outputCol() {
        return outputCol;
    }

    /** See {@link #setOutputType}. */
    public @NotNull Param<@NotNull String> outputType() {
        return outputType;
    }

    /** See {@link #setPrompt}. */
    public @NotNull Param<@NotNull String> prompt() {
        return prompt;
    }

    /** See {@link #setBatchSize}. */
    public @NotNull IntParam batchSize() {
        return batchSize;
    }

    @Override
    public @NotNull String uid() {
        return uid;
    }

    /** @throws IllegalArgumentException if the input column is missing or not of strings, or the new one exists */
    @Override
    public @NotNull StructType transformSchema(@NotNull StructType schema) {
        String name = getOrDefault(inputCol);
        var type = schema.fields()[ColumnMapping.findColumn(name, schema, "inputCol")].dataType();
        if (!(type instanceof StringType)) {
            throw new IllegalArgumentException(
                    "inputCol " + Names.quote(name) + " must be of strings, but is " + type.simpleString());
        }
        if (ColumnMapping.find(getOrDefault(outputCol), schema).length > 0) {
            throw new IllegalArgumentException("Column " + Names.quote(getOrDefault(outputCol))
                    + " already exists; choose another with setOutputCol");
        }
        return schema.add(createOutputColumn().field());
    }

    /** Checks the schema, and starts no job. The result has the same rows in the same order. */
    @Override
    public @NotNull Dataset<@NotNull Row> transform(@NotNull Dataset<?> dataset) {
        StructType result = transformSchema(dataset.schema());
        EmbedPartition embed = new EmbedPartition(
                getModel().manifest,
                getModel().ship(dataset.sparkSession().sparkContext()),
                ColumnMapping.findColumn(getOrDefault(inputCol), dataset.schema(), "inputCol"),
                createOutputColumn(),
                isSet(prompt) ? getOrDefault(prompt) : null,
                (Integer) getOrDefault(batchSize));
        return InternalRows.mapPartitions(dataset, embed, result);
    }

    @Override
    public @NotNull TextEmbeddingTransformer copy(@NotNull ParamMap extra) {
        return copyValues(new TextEmbeddingTransformer(uid), extra).holding(getModel());
    }

    @Override
    public @NotNull MLWriter write() {
        return new SavedForm.Writer(this, getModel());
    }

    private TextEmbeddingTransformer holding(PackedModel packed) {
        model = packed;
        return this;
    }

    private OutputColumn createOutputColumn() {
        Form form = getOrDefault(outputType).equals("vector") ? Form.VECTOR : Form.PLAIN;
        return new OutputColumn(getModel().manifest.outputs().getFirst(), getOrDefault(outputCol), form);
    }

    private PackedModel getModel() {
        if (model == null) {
            throw new IllegalStateException(uid + " has no model; create it with TextEmbeddingTransformer.of");
        }
        return model;
    }
}
