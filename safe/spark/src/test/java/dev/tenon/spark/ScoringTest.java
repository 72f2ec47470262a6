package dev.tenon.spark;

import static dev.tenon.spark.LocalSpark.json;
import static dev.tenon.spark.LocalSpark.session;
import static dev.tenon.spark.LocalSpark.sql;
import static dev.tenon.spark.LocalSpark.stage;
import static dev.tenon.testing.TensorAssertions.assertClose;
import static org.apache.spark.ml.functions.array_to_vector;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

class ScoringTest {
    @ParameterizedTest
    @ValueSource(strings = {"tensorflow/digits_mlp/model", "torch/digits_mlp/model.pt", "torch/digits_mlp/model.pt2"})
    void everyFormatScoresSparseVectorsAsPythonDoes(String model) {
        CorpusCase.Call python = CorpusCase.read(Corpus.path(model).getParent()).firstCall();
        Tensor images = python.inputs().get("pixels");
        String output = python.expected().keySet().iterator().next();
        List<Row> rows = IntStream.range(0, 360)
                .mapToObj(i -> RowFactory.create(
                        Vectors.dense(images.slice(i, i + 1).toDoubleArray()).toSparse()))
                .toList();
        Dataset<Row> frame = session().createDataFrame(rows, new StructType().add("image", SQLDataTypes.VectorType()));

        Dataset<Row> scored = ModelTransformer.of(
                        Corpus.path(model), LoadOptions.defaults().withSample(python.inputs()))
                .setInput("pixels", "image")
                .setVectorOutput(output, "scores")
                .setBatchSize(16)
                .transform(frame);

        double[][] scores = scored.collectAsList().stream()
                .map(row -> row.<Vector>getAs("scores").toArray())
                .toArray(double[][]::new);
        assertClose(Tensor.of(scores).cast(DType.FLOAT32), python.expected().get(output), 1e-4, 1e-4);
    }

    @Test
    void numberAndStringColumnsFeedInputsOfTheSameName() {
        CorpusCase ranking = Corpus.tensorflow("ranking");
        Dataset<Row> scored = ModelTransformer.of(ranking.model())
                .transform(flat(ranking.firstCall().inputs()));

        assertThat(scored.schema().apply("score").dataType()).isEqualTo(DataTypes.FloatType);
        assertMatches(scored, "score", ranking.firstCall().expected().get("score"));
    }

    @Test
    void aFlatArrayIsReshapedToWhatTheModelDeclares() {
        CorpusCase cnn = Corpus.tensorflow("cnn_batchnorm");
        Dataset<Row> scored =
                ModelTransformer.of(cnn.model()).transform(flat(cnn.firstCall().inputs()));

        assertMatches(scored, "output_0", cnn.firstCall().expected().get("output_0"));
    }

    @Test
    void nestedArraysGoInAndComeOut() {
        CorpusCase lstm = Corpus.torch("export_lstm");
        String input = lstm.firstCall().inputs().keySet().iterator().next();
        Tensor steps = lstm.firstCall().inputs().get(input);
        long width = steps.dim(2);
        Dataset<Row> nested = flat(Map.of("flat", steps))
                .selectExpr("transform(sequence(0, %d), i -> slice(flat, i * %d + 1, %d)) AS steps"
                        .formatted(steps.dim(1) - 1, width, width));

        Dataset<Row> scored = ModelTransformer.of(lstm.model())
                .setInput(input, "steps")
                .setOutput("output.0", "states")
                .transform(nested);

        assertThat(scored.schema().apply("states").dataType().simpleString()).isEqualTo("array<array<float>>");
        assertMatches(scored, "states", lstm.firstCall().expected().get("output.0"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"tensorflow", "torch"})
    void rowsStayAlignedThroughUnevenLengthsNullsAndEmptyPartitions(String runtime) {
        Dataset<Row> frame = session()
                .range(0, 4000, 1, 8)
                .where("id < 1000 OR id >= 2999")
                .selectExpr(
                        "id",
                        "CASE WHEN id % 11 = 0 THEN NULL WHEN id % 13 = 0 THEN array(id, NULL)"
                                + " ELSE array_repeat(id, int(id % 4)) END AS x");

        List<Row> rows =
                stage(runtime, "rows", "").setBatchSize(37).transform(frame).collectAsList();

        assertThat(rows).hasSize(2001).isSortedAccordingTo((a, b) -> Long.compare(a.getLong(0), b.getLong(0)));
        for (Row row : rows) {
            long id = row.getLong(0);
            if (id % 11 == 0 || id % 13 == 0) {
                assertThat(row.isNullAt(2)).isTrue();
            } else {
                assertThat(row.<Float>getList(2)).hasSize((int) id % 4).allMatch(value -> value == 2 * id + 1);
            }
        }
    }

    @Test
    void anEmptyFrameGivesAnEmptyFrameWithTheNewColumn() {
        Dataset<Row> scored = stage("tensorflow", "rows", "").transform(sql("SELECT array(1) AS x WHERE false"));

        assertThat(scored.collectAsList()).isEmpty();
        assertThat(scored.columns()).containsExactly("x", "output");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tensorflow", "torch"})
    void aScalarInputTakesEachRowsOwnValue(String runtime) {
        Dataset<Row> frame = sql("SELECT array(id) AS x, id % 2 + 1 AS factor FROM range(0, 5, 1, 1)");

        assertThat(json(stage(runtime, "rows", "scaled").transform(frame), "output"))
                .containsExactly("[0.0]", "[2.0]", "[2.0]", "[6.0]", "[4.0]");
    }

    @Test
    void aModelWithABatchSizeOfOneRunsRowByRow() {
        Dataset<Row> frame = sql("SELECT array(id, 0, 0, 0) AS x FROM range(0, 2, 1, 1)");

        assertThat(json(stage("tensorflow", "one_row", "").transform(frame), "output"))
                .containsExactly("[0.0,0.0,0.0,0.0]", "[1.0,0.0,0.0,0.0]");
    }

    @Test
    void textAndBytesPassExactly() {
        Dataset<Row> words = sql("SELECT array('東京', '', '😀') AS text, '!' AS suffix");
        Dataset<Row> suffixed = ModelTransformer.of(Corpus.tensorflow("strings").model())
                .setOutput("suffixed", "out")
                .transform(words);
        Dataset<Row> framed = ModelTransformer.of(
                        Corpus.tensorflow("binary_strings").model())
                .setBinaryOutput("framed", "out")
                .transform(sql("SELECT X'C328' AS data"));

        assertThat(suffixed.first().getList(2)).containsExactly("東京!", "!", "😀!");
        assertThat(framed.first().<byte[]>getAs("out")).containsExactly(0xff, 0, 0xc3, 0x28, 0xfe);
    }

    @Test
    void everyRealDtypeHasAColumnTypeThatHoldsIt() {
        Map<DType, Object> largest = Map.of(
                DType.INT8,
                (byte) -1,
                DType.UINT8,
                (short) 255,
                DType.UINT16,
                65535,
                DType.UINT32,
                4294967295L,
                DType.UINT64,
                new BigDecimal("18446744073709551615"),
                DType.FLOAT16,
                Float.NaN,
                DType.FLOAT64,
                Double.NaN);
        byte[] ones = new byte[8];
        Arrays.fill(ones, (byte) -1);
        largest.forEach((dtype, expected) -> {
            OutputColumn column =
                    new OutputColumn(new Port("y", dtype, List.of(-1L), false), "y", OutputColumn.Form.PLAIN);
            Object cell = column.cells(Tensor.of(dtype, ByteBuffer.wrap(ones, 0, dtype.byteSize()), 1))
                    .apply(0);
            assertThat(CatalystTypeConverters.convertToScala(
                            cell, column.field().dataType()))
                    .isEqualTo(expected);
        });
    }

    @Test
    void otherColumnsAndTheirMetadataPassThrough() {
        Metadata note = Metadata.fromJson("{\"note\": \"kept\"}");
        Dataset<Row> frame = sql("SELECT array(1, 2) AS X, map('k', DATE'1582-10-10') AS `a.b`, 1.50 AS price,"
                        + " named_struct('at', TIMESTAMP'2020-01-01 00:00:00.000001', 'by', X'00') AS event")
                .withColumn("v", array_to_vector(col("X")))
                .withMetadata("price", note);

        Dataset<Row> scored = stage("torch", "rows", "").transform(frame);

        assertThat(scored.drop("output").schema()).isEqualTo(frame.schema());
        assertThat(scored.drop("output").toJSON().first())
                .isEqualTo(frame.toJSON().first());
    }

    @Test
    void everyNumericColumnTypeFeedsAFloatInput() {
        ModelTransformer stage = stage("torch", "rows", "");
        List<Dataset<Row>> frames = Stream.of("-2Y", "-2S", "-2F", "-2D", "-2.00BD", "-2.000000000000000000000BD")
                .map(value -> stage.transform(sql("SELECT array(0Y, " + value + ") AS x"))
                        .select("output"))
                .toList();

        assertThat(json(frames.stream().reduce(Dataset::union).orElseThrow(), "output"))
                .hasSize(6)
                .containsOnly("[1.0,-3.0]");
    }

    @Test
    void theResultIsAnOrdinaryFrameToTheOptimizer() {
        Dataset<Row> scored =
                stage("torch", "rows", "").transform(sql("SELECT id, array(id) AS x FROM range(0, 6, 1, 2)"));
        scored.createOrReplaceTempView("t");

        assertThat(json(
                        sql("SELECT a.output[0] + b.output[0] AS s FROM t a JOIN t b ON a.id = b.id + 4 ORDER BY s"),
                        "s"))
                .containsExactly("10.0", "14.0");
        assertThat(json(sql("SELECT output FROM t WHERE output[0] > 4 ORDER BY id DESC LIMIT 2"), "output"))
                .containsExactly("[11.0]", "[9.0]");
        assertThat(scored.repartition(3).limit(5).count()).isEqualTo(5);
        assertThat(scored.limit(1).first().getList(2)).containsExactly(1f);
        assertThat(json(scored.cache(), "output")).startsWith("[1.0]", "[3.0]").hasSize(6);
    }

    @Test
    void aStreamIsScoredToo(@TempDir Path directory) throws Exception {
        Dataset<Row> frame = sql("SELECT array(1, 2) AS x");
        frame.write().json(directory.resolve("in").toString());
        Dataset<Row> stream = session()
                .readStream()
                .schema(frame.schema())
                .json(directory.resolve("in").toString());

        StreamingQuery query = stage("torch", "rows", "")
                .transform(stream)
                .writeStream()
                .format("memory")
                .queryName("scored")
                .start();
        query.processAllAvailable();
        query.stop();

        assertThat(json(session().table("scored"), "output")).containsExactly("[3.0,5.0]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tensorflow", "torch"})
    void aFunctionThatMixesRowsScoresEachRowAlone(String runtime) {
        Dataset<Row> frame = sql("SELECT array(id) AS x FROM range(0, 3, 1, 1)");

        assertThat(json(stage(runtime, "rows", "flipped").transform(frame), "output"))
                .containsExactly("[0.0]", "[1.0]", "[2.0]");
    }

    @Test
    void theInputsColumnsStillResolve() {
        Dataset<Row> input = sql("SELECT id, array(id) AS x FROM range(4)").alias("t");
        Dataset<Row> scored = stage("torch", "rows", "").transform(input);

        Dataset<Row> sorted =
                scored.filter(input.col("id").gt(1)).orderBy(input.col("id").desc());
        assertThat(json(sorted, "output")).containsExactly("[7.0]", "[5.0]");
        assertThat(json(scored.select("t.id"), "id")).containsExactly("0", "1", "2", "3");
        assertThat(scored.join(input, "id").count()).isEqualTo(4);
        assertThat(input.join(scored, "id").where("output[0] > 4").count()).isEqualTo(2);
        assertThat(scored.alias("a")
                        .join(scored.alias("b"), functions.expr("a.id = b.id + 1"))
                        .count())
                .isEqualTo(3);
        assertThat(json(
                        stage("torch", "rows", "")
                                .setInput("x", "output")
                                .setOutput("output", "again")
                                .transform(scored)
                                .filter(input.col("id").equalTo(1)),
                        "again"))
                .containsExactly("[7.0]");
    }

    @Test
    void aRowThatCannotBeScoredFailsTheJobWithItsCause() {
        assertFails(stage("torch", "rows", "").setHandleNulls("error"), "array(1, NULL) AS x", "'x' has a null");
        assertFails(stage("torch", "rows", "not_negative"), "array(-1) AS x", "x must not be negative");
        assertFails(stage("tensorflow", "times1", ""), "array(1, 2) AS x", "float32[?, 4], but got float32[3, 2]");
        ModelTransformer cnn =
                ModelTransformer.of(Corpus.tensorflow("cnn_batchnorm").model());
        assertFails(cnn, "array(1, 2) AS image", "column 'image' has a row of 2 values");
        assertFails(cnn, "array(array(array(1), array(1, 2))) AS image", "arrays of both 1 and 2 items");
    }

    private static void assertFails(ModelTransformer stage, String columns, String cause) {
        Dataset<Row> scored = stage.transform(sql("SELECT " + columns + " FROM range(0, 3, 1, 1)"));
        assertThatThrownBy(scored::collectAsList).hasMessageContaining(cause);
    }

    /** One row for each along the first axis, with a value or a flat array in each column. */
    private static Dataset<Row> flat(Map<String, Tensor> tensors) {
        StructType schema = new StructType();
        int rows = (int) tensors.values().iterator().next().dim(0);
        Object[][] cells = new Object[rows][tensors.size()];
        for (Map.Entry<String, Tensor> entry : tensors.entrySet()) {
            Tensor tensor = entry.getValue();
            boolean single = tensor.size() == rows;
            DataType type = tensor.dtype() == DType.STRING
                    ? DataTypes.StringType
                    : tensor.dtype().isInteger() ? DataTypes.LongType : DataTypes.DoubleType;
            for (int row = 0; row < rows; row++) {
                Object[] values = boxed(tensor.slice(row, row + 1));
                cells[row][schema.size()] = single ? values[0] : values;
            }
            schema = schema.add(entry.getKey(), single ? type : DataTypes.createArrayType(type));
        }
        return session()
                .createDataFrame(Arrays.stream(cells).map(RowFactory::create).toList(), schema);
    }

    private static Object[] boxed(Tensor tensor) {
        if (tensor.dtype() == DType.STRING) {
            return tensor.toStringArray();
        }
        return tensor.dtype().isInteger()
                ? Arrays.stream(tensor.toLongArray()).boxed().toArray()
                : Arrays.stream(tensor.toDoubleArray()).boxed().toArray();
    }

    private static void assertMatches(Dataset<Row> scored, String column, Tensor expected) {
        List<Double> values = new ArrayList<>();
        scored.collectAsList().forEach(row -> flatten(row.getAs(column), values));
        Tensor actual = Tensor.of(values.stream().mapToDouble(value -> value).toArray(), expected.shape());
        assertClose(actual.cast(DType.FLOAT32), expected, 1e-4, 1e-4);
    }

    private static void flatten(Object cell, List<Double> values) {
        if (cell instanceof Seq<?> items) {
            CollectionConverters.asJava(items).forEach(item -> flatten(item, values));
        } else {
            values.add(((Float) cell).doubleValue());
        }
    }
}
