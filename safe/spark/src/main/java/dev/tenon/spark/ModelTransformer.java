package dev.tenon.spark;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.LoadOptions;
import dev.tenon.spark.OutputColumn.Form;
import dev.tenon.support.Names;
import java.io.Serial;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.param.StringArrayParam;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Scores a DataFrame with a model of any format: columns feed its inputs, and its outputs become new columns.
 *
 * <p>It holds a copy of the model's files on the heap, which goes to the executors and into a saved pipeline; there is
 * nothing to close. Like every Spark stage, its setters change it and are not thread-safe.
 */
public final class ModelTransformer extends Transformer implements MLWritable {
    @Serial
    private static final long serialVersionUID = 1L;

    private final String uid;
    private final StringArrayParam inputNames;
    private final StringArrayParam inputCols;
    private final StringArrayParam outputNames;
    private final StringArrayParam outputCols;
    private final StringArrayParam outputForms;
    private final IntParam batchSize;
    private final Param<String> handleNulls;
    private final BooleanParam rowCheck;
    private @Nullable PackedModel model;

    /** For Spark, which copies and loads stages through this constructor. Use {@link #of(Path)}. */
    public ModelTransformer(@NotNull String uid) {
        this.uid = uid;
        inputNames = list("inputNames", "the inputs that inputCols feed; others take the column of their own name");
        inputCols = list("inputCols", "the column for each of inputNames");
        outputNames = list(
                "outputNames",
                "the outputs to keep; if empty, all, in columns of their own names, with _ for each dot");
        outputCols = list("outputCols", "the new column for each of outputNames");
        outputForms = list("outputForms", "PLAIN, VECTOR or BINARY for each of outputNames");
        batchSize = new IntParam(uid, "batchSize", "the most rows in one call", ParamValidators.gtEq(1));
        handleNulls = new Param<>(
                uid,
                "handleNulls",
                "for a row with a null in an input: 'keep' it, with null outputs, or fail with an 'error'",
                ParamValidators.inArray(List.of("keep", "error")));
        rowCheck = new BooleanParam(
                uid, "rowCheck", "whether rows share a call only where they are proved to be independent");
        setDefault(batchSize, 256);
        setDefault(handleNulls, "keep");
        setDefault(rowCheck, true);
    }

    /**
     * Copies the model in a local file or directory, to score with its default function.
     *
     * @throws dev.tenon.TenonException if it doesn't load
     * @throws IllegalArgumentException if it changes state, or needs a sample; see {@link #of(Path, LoadOptions)}
     */
    public static @NotNull ModelTransformer of(@NotNull Path path) {
        return of(path, LoadOptions.defaults());
    }

    /**
     * Like {@link #of(Path)}, with options. Their sample gives the dtypes and shapes that a model leaves open, as
     * TorchScript does; it is not used for tuning. Threads follow {@code spark.task.cpus}.
     */
    public static @NotNull ModelTransformer of(@NotNull Path path, @NotNull LoadOptions options) {
        return create(path, null, options);
    }

    /** Like {@link #of(Path, LoadOptions)}, for the function of that name. */
    public static @NotNull ModelTransformer of(
            @NotNull Path path, @NotNull String function, @NotNull LoadOptions options) {
        return create(path, requireNonNull(function, "function"), options);
    }

    /** Reads what {@link #write} wrote; a pipeline finds it by this name. */
    public static @NotNull MLReader<@NotNull ModelTransformer> read() {
        return new SavedForm.Reader<>(ModelTransformer::restore);
    }

    /** Loads a saved stage, with its model, from any file system that Spark reads. */
    public static @NotNull ModelTransformer load(@NotNull String path) {
        return read().load(requireNonNull(path, "path"));
    }

    /** Feeds an input from a column of another name. */
    public @NotNull ModelTransformer setInput(@NotNull String input, @NotNull String column) {
        port("input", requireNonNull(input, "input"), model().manifest.inputs());
        append(inputCols, requireNonNull(column, "column"));
        append(inputNames, input);
        return this;
    }

    /** Puts an output in a new column. Once one is set, only those that are set become columns. */
    public @NotNull ModelTransformer setOutput(@NotNull String output, @NotNull String column) {
        return addOutput(output, column, Form.PLAIN);
    }

    /** Like {@link #setOutput}, with each row's numbers as one ML vector, for the next stage of a pipeline. */
    public @NotNull ModelTransformer setVectorOutput(@NotNull String output, @NotNull String column) {
        return addOutput(output, column, Form.VECTOR);
    }

    /** Like {@link #setOutput}, for strings that are not UTF-8 text. */
    public @NotNull ModelTransformer setBinaryOutput(@NotNull String output, @NotNull String column) {
        return addOutput(output, column, Form.BINARY);
    }

    /** The most rows in one call of the model; 256 by default. */
    public @NotNull ModelTransformer setBatchSize(int rows) {
        set(batchSize, rows);
        return this;
    }

    /** A row with a null in an input gets null outputs with {@code keep}, the default, or fails the job with {@code error}. */
    public @NotNull ModelTransformer setHandleNulls(@NotNull String rule) {
        set(handleNulls, requireNonNull(rule, "rule"));
        return this;
    }

    /** See {@link dev.tenon.serving.BatchOptions#withRowCheck}. */
    public @NotNull ModelTransformer setRowCheck(boolean on) {
        set(rowCheck, on);
        return this;
    }

    /** See {@link #setInput}. */
    public @NotNull StringArrayParam inputNames() {
        return inputNames;
    }

    /** See {@link #setInput}. */
    public @NotNull StringArrayParam inputCols() {
        return inputCols;
    }

    /** See {@link #setOutput}. */
    public @NotNull StringArrayParam outputNames() {
        return outputNames;
    }

    /** See {@link #setOutput}. */
    public @NotNull StringArrayParam outputCols() {
        return outputCols;
    }

    /** See {@link #setVectorOutput} and {@link #setBinaryOutput}. */
    public @NotNull StringArrayParam outputForms() {
        return outputForms;
    }

    /** See {@link #setBatchSize}. */
    public @NotNull IntParam batchSize() {
        return batchSize;
    }

    /** See {@link #setHandleNulls}. */
    public @NotNull Param<@NotNull String> handleNulls() {
        return handleNulls;
    }

    /** See {@link #setRowCheck}. */
    public @NotNull BooleanParam rowCheck() {
        return rowCheck;
    }

    @Override
    public @NotNull String uid() {
        return uid;
    }

    /** @throws IllegalArgumentException if a column is missing or can't feed its input, or a new one exists already */
    @Override
    public @NotNull StructType transformSchema(@NotNull StructType schema) {
        return mapping(schema).result();
    }

    /** Checks the schema, and starts no job. The result has the same rows in the same order. */
    @Override
    public @NotNull Dataset<@NotNull Row> transform(@NotNull Dataset<?> dataset) {
        ColumnMapping mapping = mapping(dataset.schema());
        ScorePartition score = new ScorePartition(
                model().manifest,
                model().ship(dataset.sparkSession().sparkContext()),
                mapping,
                (Integer) getOrDefault(batchSize),
                getOrDefault(handleNulls).equals("error"),
                (Boolean) getOrDefault(rowCheck));
        return InternalRows.mapPartitions(dataset, score, mapping.result());
    }

    @Override
    public @NotNull ModelTransformer copy(@NotNull ParamMap extra) {
        return copyValues(new ModelTransformer(uid), extra).holding(model());
    }

    @Override
    public @NotNull MLWriter write() {
        return new SavedForm.Writer(this, model());
    }

    /** In version 1 of the format a default column kept the dots in its name, so such a stage gets explicit columns. */
    private ModelTransformer restore(PackedModel packed) {
        model = packed;
        List<Port> outputs = packed.manifest.outputs();
        if (packed.manifest.version() == 1
                && getOrDefault(outputNames).length == 0
                && outputs.stream().anyMatch(output -> output.name().contains("."))) {
            outputs.forEach(output -> setOutput(output.name(), output.name()));
        }
        return this;
    }

    private ModelTransformer holding(PackedModel packed) {
        model = packed;
        return this;
    }

    private static ModelTransformer create(Path path, @Nullable String function, LoadOptions options) {
        return new ModelTransformer(Identifiable.randomUID("tenon"))
                .holding(PackedModel.of(requireNonNull(path, "path"), function, requireNonNull(options, "options")));
    }

    private PackedModel model() {
        if (model == null) {
            throw new IllegalStateException(uid + " has no model; create it with ModelTransformer.of");
        }
        return model;
    }

    private ColumnMapping mapping(StructType schema) {
        Manifest manifest = model().manifest;
        Map<String, String> columns = new HashMap<>();
        String[] inputs = getOrDefault(inputNames);
        for (int i = 0; i < inputs.length; i++) {
            columns.put(port("input", inputs[i], manifest.inputs()).name(), item(inputCols, i));
        }
        List<OutputColumn> outputs = new ArrayList<>();
        String[] kept = getOrDefault(outputNames);
        for (int i = 0; i < kept.length; i++) {
            Form form = isSet(outputForms) ? Form.valueOf(item(outputForms, i)) : Form.PLAIN;
            outputs.add(new OutputColumn(port("output", kept[i], manifest.outputs()), item(outputCols, i), form));
        }
        if (outputs.isEmpty()) {
            manifest.outputs()
                    .forEach(output ->
                            outputs.add(new OutputColumn(output, output.name().replace('.', '_'), Form.PLAIN)));
        }
        return ColumnMapping.of(manifest, columns, outputs, schema);
    }

    private ModelTransformer addOutput(String output, String column, Form form) {
        port("output", requireNonNull(output, "output"), model().manifest.outputs());
        append(outputCols, requireNonNull(column, "column"));
        append(outputNames, output);
        append(outputForms, form.name());
        return this;
    }

    private static Port port(String kind, String name, List<Port> ports) {
        return ports.stream()
                .filter(port -> port.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        Names.unknown(kind, name, ports.stream().map(Port::name).toList())));
    }

    private StringArrayParam list(String name, String doc) {
        StringArrayParam param = new StringArrayParam(this, name, doc);
        setDefault(param, new String[0]);
        return param;
    }

    private void append(StringArrayParam param, String item) {
        String[] items = Arrays.copyOf(getOrDefault(param), getOrDefault(param).length + 1);
        items[items.length - 1] = item;
        set(param, items);
    }

    private String item(StringArrayParam param, int index) {
        String[] items = getOrDefault(param);
        if (index >= items.length) {
            throw new IllegalArgumentException(
                    param.name() + " must have an item for each name, but has " + items.length);
        }
        return items[index];
    }
}
