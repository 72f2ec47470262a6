package dev.tenon.samples.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.spark.ModelTransformer;
import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScoringSamplesTest {
    private final SparkSession spark = Scoring.localSession();

    @Test
    void scoresAnArrayColumn() {
        Dataset<Row> frame = spark.sql("SELECT array(1, 2, 3, 4) AS features");

        Row scored =
                Scoring.score(Corpus.path("serving/tensorflow/times2"), frame).first();

        assertThat(scored.getList(scored.fieldIndex("scores"))).containsExactly(2f, 4f, 6f, 8f);
    }

    @Test
    void embedsAStringColumn() {
        Path directory = Corpus.projectRoot().resolve("safe/text/src/test/fixtures/models/v4_bert_mean");

        Row embedded = Embedding.embed(directory, spark.sql("SELECT 'the quick brown fox' AS body"))
                .first();

        assertThat(embedded.<Vector>getAs("embedding").apply(0)).isCloseTo(0.268778, within(1e-4));
    }

    @Test
    void scoresWithTorchScriptInALoadedPipeline(@TempDir Path directory) throws IOException {
        Dataset<Row> frame = spark.sql("SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d");
        ModelTransformer scorer = Scoring.torchScript(Corpus.path("serving/torch/times2"));

        Row scored = Scoring.saveAndLoad(
                        scorer, frame, directory.resolve("saved").toString())
                .first();

        assertThat(scored.getList(scored.fieldIndex("output"))).containsExactly(2f, 4f, 6f, 8f);
    }
}
