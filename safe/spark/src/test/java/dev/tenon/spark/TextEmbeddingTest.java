package dev.tenon.spark;

import static dev.tenon.spark.LocalSpark.session;
import static dev.tenon.spark.LocalSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.Gson;
import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextEmbeddingTest {
    private static final Path MODEL =
            Corpus.projectRoot().resolve("safe/text/src/test/fixtures/models/v4_distilbert_dense");

    private record Expected(List<String> texts, List<double[]> embeddings) {}

    @Test
    void aSavedPipelineGivesPythonsVectorsAndKeepsNulls(@TempDir Path directory) throws IOException {
        Expected expected = new Gson().fromJson(Files.readString(MODEL.resolve("expected.json")), Expected.class);
        List<String> texts = new ArrayList<>(expected.texts());
        texts.add(1, null);
        Dataset<Row> frame = session().createDataset(texts, Encoders.STRING()).toDF("body");
        Path copy = directory.resolve("model");
        FileUtils.copyDirectory(MODEL.toFile(), copy.toFile());
        PipelineStage[] stages = {
            TextEmbeddingTransformer.of(copy).setInputCol("body").setBatchSize(2)
        };
        FileUtils.deleteDirectory(copy.toFile());
        String saved = directory.resolve("pipeline").toString();
        new Pipeline().setStages(stages).fit(frame).save(saved);

        List<Row> rows = new ArrayList<>(
                PipelineModel.load(saved).transform(frame).select("embedding").collectAsList());

        assertThat(rows.remove(1).isNullAt(0)).isTrue();
        assertThat(rows).hasSameSizeAs(expected.embeddings());
        for (int i = 0; i < rows.size(); i++) {
            assertThat(rows.get(i).<Vector>getAs(0).toArray())
                    .containsExactly(expected.embeddings().get(i), within(1e-4));
        }
    }

    @Test
    void aPromptGoesBeforeEachText() {
        TextEmbeddingTransformer stage = TextEmbeddingTransformer.of(MODEL).setOutputType("array");
        Row joined = stage.setPrompt("")
                .transform(sql("SELECT 'the lazy fox' AS text"))
                .first();
        Row prompted = stage.setPrompt("the lazy ")
                .transform(sql("SELECT 'fox' AS text"))
                .first();

        assertThat(prompted.schema().apply(1).dataType().simpleString()).isEqualTo("array<float>");
        assertThat(prompted.getList(1)).isEqualTo(joined.getList(1));
    }

    @Test
    void aWrongColumnIsRefusedBeforeAnyJob() {
        TextEmbeddingTransformer stage = TextEmbeddingTransformer.of(MODEL);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> stage.transform(sql("SELECT 1 AS text")))
                .withMessageContaining("must be of strings, but is int");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> stage.transform(sql("SELECT 'a' AS texts")))
                .withMessageContaining("did you mean 'texts'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> stage.transform(sql("SELECT 'a' AS text, 1 AS embedding")))
                .withMessageContaining("already exists");
    }
}
