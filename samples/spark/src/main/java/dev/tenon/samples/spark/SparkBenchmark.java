package dev.tenon.samples.spark;

import dev.tenon.spark.ModelTransformer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Times whole Spark jobs that score generated rows with the ranker and keep every column. */
public final class SparkBenchmark {
    private static final List<String> LIBRARIES = List.of("tenon", "tf-java", "tf-java-caller");
    private static final int ROWS = 200_000;
    private static final int BATCH_SIZE = 256;
    private static final int WARM_UPS = 3;
    private static final int JOBS = 5;

    private SparkBenchmark() {}

    /** Takes the directory that {@code make_models.py} wrote, and a library; without one, runs each in its own JVM. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (arguments.length == 2) {
            measure(Path.of(arguments[0], "tensorflow", "ranker"), arguments[1]);
            return;
        }
        for (String library : LIBRARIES) {
            Process child = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx2g",
                            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                            "-cp",
                            System.getProperty("java.class.path"),
                            SparkBenchmark.class.getName(),
                            arguments[0],
                            library)
                    .inheritIO()
                    .start();
            if (child.waitFor() != 0) {
                throw new IllegalStateException("The run of " + library + " failed");
            }
        }
    }

    private static void measure(Path ranker, String library) {
        SparkSession spark = Scoring.localSession();
        Dataset<Row> scored = score(rows(spark), ranker, library);
        double[] seconds = IntStream.range(0, WARM_UPS + JOBS)
                .mapToDouble(job -> time(scored))
                .toArray();
        Arrays.sort(seconds, WARM_UPS, seconds.length);
        System.out.printf(
                Locale.ROOT,
                "%s: %,.0f rows/s (%,.0f to %,.0f); the first 1,000 scores add up to %.3f%n",
                library,
                ROWS / seconds[WARM_UPS + JOBS / 2],
                ROWS / seconds[seconds.length - 1],
                ROWS / seconds[WARM_UPS],
                scored.limit(1000).agg(functions.sum("output_0")).first().getDouble(0));
        spark.stop();
    }

    private static Dataset<Row> rows(SparkSession spark) {
        String[] columns = new String[40];
        Arrays.setAll(
                columns,
                i -> i < 26
                        ? String.format(Locale.ROOT, "id * %d %% 9973 AS id_%02d", 1009 + 74 * i, i)
                        : String.format(Locale.ROOT, "float(id %% %d / 50 - 1) AS num_%02d", 71 + i, i - 26));
        return spark.range(ROWS).selectExpr(columns);
    }

    private static Dataset<Row> score(Dataset<Row> rows, Path ranker, String library) {
        if (library.equals("tenon")) {
            return ModelTransformer.of(ranker).setBatchSize(BATCH_SIZE).transform(rows);
        }
        return rows.mapPartitions(
                new PlainScorer(ranker.toString(), library.endsWith("caller"), List.of(rows.columns()), BATCH_SIZE),
                Encoders.row(rows.schema().add("output_0", DataTypes.FloatType)));
    }

    private static double time(Dataset<Row> scored) {
        long start = System.nanoTime();
        scored.write().format("noop").mode("overwrite").save();
        return (System.nanoTime() - start) / 1e9;
    }
}
