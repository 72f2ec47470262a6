package dev.tenon.spark;

import static dev.tenon.spark.LocalSpark.session;
import static dev.tenon.spark.LocalSpark.stage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Model;
import dev.tenon.Tenon;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.Soak;
import dev.tenon.testing.TensorAssertions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

class ExecutorTest {
    private static final int ROWS = 1_000_000;

    @Test
    void aJvmLoadsAModelOnceForAllTasksJobsAndStages(@TempDir Path directory) throws IOException {
        List<ModelTransformer> stages = List.of(stage("torch", "mixing", ""), stage("torch", "mixing", ""));
        Dataset<Row> frame = session().range(0, 6, 1, 6).selectExpr("array(id, 0, 0, 0) AS x");
        Path events = directory.resolve("loads.jfr");

        try (Recording recording = new Recording()) {
            recording.enable("dev.tenon.Load");
            recording.disable("dev.tenon.Call");
            recording.start();
            stages.forEach(stage -> stage.transform(frame).collectAsList());
            recording.dump(events);
        }

        assertThat(RecordingFile.readAllEvents(events)).hasSize(1);
    }

    @Test
    void aJvmKeepsOnlyTheModelsThatItUsedLast() {
        Dataset<Row> frame = session().range(0, 1, 1, 1).selectExpr("array(1, 2, 3, 4) AS x");
        for (int i = 0; i <= ExecutorModel.MAX_KEPT; i++) {
            String model =
                    List.of("times1", "times2", "wider", "diverged", "rows").get(i / 2);
            stage(i % 2 == 0 ? "torch" : "tensorflow", model, "")
                    .transform(frame)
                    .collectAsList();
        }
        assertThat(Tenon.usage().openModels()).isEqualTo(ExecutorModel.MAX_KEPT);
    }

    @Test
    @Tag("soak")
    @EnabledIfSystemProperty(named = Soak.PROPERTY, matches = "true")
    void killingOneOfTwoExecutorProcessesChangesNoScore() throws IOException {
        Path model = Corpus.tensorflow("digits_mlp").model();
        session().stop();
        Files.createDirectories(Path.of(System.getenv("SPARK_HOME"), "assembly/target/scala-2.13/jars"));
        List<Row> rows;
        Killer killer = new Killer();
        try (SparkSession cluster = LocalSpark.builder("local-cluster[2,1,1024]")
                .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                .config("spark.scheduler.minRegisteredResourcesRatio", "1")
                .config("spark.master.rest.enabled", false)
                .getOrCreate()) {
            cluster.sparkContext().addSparkListener(killer);
            Dataset<Row> frame = cluster.range(0, ROWS, 1, 40)
                    .selectExpr("id", "transform(sequence(1, 64), i -> float((id * i + id div 17) % 17)) AS pixels");
            rows = ModelTransformer.of(model)
                    .transform(frame)
                    .drop("pixels")
                    .withColumn("pid", onExecutor(() -> ProcessHandle.current().pid()))
                    .withColumn("models", onExecutor(() -> (long) Tenon.usage().openModels()))
                    .collectAsList();
        }

        assertThat(killer.removed).isCompleted();
        assertThat(rows).hasSize(ROWS).allMatch(row -> row.getLong(3) == 1, "one model in each executor");
        List<Long> pids = rows.stream().map(row -> row.getLong(2)).distinct().toList();
        assertThat(pids).contains(killer.killed).hasSizeGreaterThan(1);
        assertSameAsOneJvm(model, rows);
        System.out.printf("%,d rows from processes %s, of which %d was killed%n", ROWS, pids, killer.killed);
    }

    private static Column onExecutor(UDF0<Long> value) {
        return functions.udf(value, DataTypes.LongType).asNondeterministic().apply();
    }

    private static void assertSameAsOneJvm(Path path, List<Row> rows) {
        int block = 1000;
        try (Model model = Model.load(path)) {
            for (int start = 0; start < ROWS; start += block) {
                float[][] pixels = new float[block][64];
                float[][] scores = new float[block][10];
                for (int row = 0; row < block; row++) {
                    long id = start + row;
                    assertThat(rows.get((int) id).getLong(0)).isEqualTo(id);
                    for (int i = 0; i < 64; i++) {
                        pixels[row][i] = (id * (i + 1) + id / 17) % 17;
                    }
                    List<Float> scored = rows.get((int) id).getList(1);
                    for (int i = 0; i < 10; i++) {
                        scores[row][i] = scored.get(i);
                    }
                }
                Tensor expected = model.run(Map.of("pixels", Tensor.of(pixels))).single();
                TensorAssertions.assertClose(Tensor.of(scores), expected, 1e-5, 1e-6);
            }
        }
    }

    /** Once both executors have finished a task, kills one. They are children of this JVM, which started them. */
    private static final class Killer extends SparkListener {
        final CompletableFuture<String> removed = new CompletableFuture<>();
        private final Set<String> working = new HashSet<>();
        volatile long killed;

        @Override
        public void onTaskEnd(SparkListenerTaskEnd task) {
            if (working.add(task.taskInfo().executorId()) && working.size() == 2) {
                ProcessHandle executor = ProcessHandle.current()
                        .children()
                        .filter(child -> child.info().command().orElse("").endsWith("java"))
                        .findFirst()
                        .orElseThrow();
                killed = executor.pid();
                executor.destroyForcibly();
            }
        }

        @Override
        public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
            removed.complete(event.executorId());
        }
    }
}
