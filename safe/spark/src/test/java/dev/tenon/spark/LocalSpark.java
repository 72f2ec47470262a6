package dev.tenon.spark;

import dev.tenon.LoadOptions;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The session that the tests share, on the loopback address only. */
final class LocalSpark {
    private LocalSpark() {}

    static SparkSession.Builder builder(String master) {
        return SparkSession.builder()
                .master(master)
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.sql.shuffle.partitions", 3)
                .config(
                        "spark.sql.warehouse.dir",
                        Path.of("target/warehouse").toAbsolutePath().toString());
    }

    static SparkSession session() {
        return builder("local[2]").getOrCreate();
    }

    static Dataset<Row> sql(String query) {
        return session().sql(query);
    }

    /** A function of one of the models of {@code make_serving.py}, with the sample that TorchScript needs. */
    static ModelTransformer stage(String runtime, String model, String function) {
        Tensor x = Tensor.of(new float[8], 2, 4);
        Map<String, Tensor> sample =
                function.equals("scaled") ? Map.of("x", x, "factor", Tensor.scalar(1f)) : Map.of("x", x);
        Path path = Corpus.path("serving/" + runtime + "/" + model);
        LoadOptions options = LoadOptions.defaults().withSample(sample);
        return function.isEmpty() ? ModelTransformer.of(path, options) : ModelTransformer.of(path, function, options);
    }

    /** One column as JSON text, which shows nesting and nulls. */
    static List<String> json(Dataset<Row> frame, String column) {
        return frame.selectExpr("to_json(array(`" + column + "`))").collectAsList().stream()
                .map(row -> row.getString(0).replaceAll("^.|.$", ""))
                .toList();
    }
}
