package dev.tenon.spark;

import static dev.tenon.spark.LocalSpark.json;
import static dev.tenon.spark.LocalSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavedFormTest {
    /** What {@link #pipeline} saved in version 1 of the format. It must load for good, so never write it again. */
    private static final Path VERSION_1 = Path.of("src/test/resources/pipeline-v1");

    private final Dataset<Row> frame = sql("SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d");

    @TempDir
    Path directory;

    @Test
    void aSavedPipelineCarriesItsModelAndSettings() throws IOException {
        Path model = directory.resolve("model");
        FileUtils.copyDirectory(Corpus.path("serving/tensorflow/times2").toFile(), model.toFile());
        PipelineModel pipeline = pipeline(model);
        FileUtils.deleteDirectory(model.toFile());
        String saved = directory.resolve("saved").toString();

        pipeline.save(saved);
        PipelineModel.load(saved).write().overwrite().save(saved);

        assertDoubles(PipelineModel.load(saved).copy(ParamMap.empty()));
    }

    @Test
    void aPipelineSavedInVersionOneLoads() {
        assertDoubles(PipelineModel.load(VERSION_1.toString()));
    }

    @Test
    void aVersionOneStageKeepsTheDotsInItsDefaultColumnsAlsoWhenItIsSavedAgain() throws IOException {
        ModelTransformer stage = ModelTransformer.load("src/test/resources/stage-v1-dotted");
        String saved = directory.resolve("saved").toString();
        stage.save(saved);

        for (ModelTransformer loaded : List.of(stage, ModelTransformer.load(saved))) {
            assertThat(loaded.transform(sql("SELECT array(1, 2) AS x")).columns())
                    .containsExactly("x", "output.0", "output.1");
        }
    }

    @Test
    void defaultColumnsCanBeSelectedByName() {
        LoadOptions options = LoadOptions.defaults().withSample(Map.of("x", Tensor.of(new float[4], 2, 2)));
        Dataset<Row> scored = ModelTransformer.of(Path.of("src/test/resources/stage-v1-dotted/data/model"), options)
                .transform(sql("SELECT array(1, 2) AS x"));

        assertThat(scored.select("output_1").first().getList(0)).containsExactly(2f, 4f);
    }

    @Test
    void loadOptionsAreSaved() throws IOException {
        String saved = directory.resolve("saved").toString();
        ModelTransformer.of(
                        Corpus.torch("export_mlp").model(),
                        LoadOptions.defaults().withInt8(true))
                .save(saved);

        Manifest manifest = Manifest.parse(Files.readString(Path.of(saved, "data/manifest.json")));
        assertThat(manifest.options().toLoadOptions().int8()).isTrue();
    }

    @Test
    void aLaterVersionOrADamagedStageIsRefused() throws IOException {
        FileUtils.copyDirectory(VERSION_1.toFile(), directory.toFile());
        Path stage = Corpus.list(directory.resolve("stages")).get(1);
        Path manifest = stage.resolve("data/manifest.json");

        Files.write(stage.resolve("data/model"), new byte[] {1});
        assertRefused(stage, "data/model is truncated or was changed");
        Files.writeString(manifest, Files.readString(manifest).replace("\"version\": 1", "\"version\": 3"));
        assertRefused(stage, "saved in version 3 of the format");
        Files.writeString(manifest, "");
        assertRefused(stage, "data/manifest.json is corrupt");
    }

    private PipelineModel pipeline(Path model) {
        VectorAssembler assembler =
                new VectorAssembler().setInputCols(frame.columns()).setOutputCol("features");
        ModelTransformer scorer = ModelTransformer.of(model)
                .setInput("x", "features")
                .setOutput("output", "doubled")
                .setBatchSize(7)
                .setHandleNulls("error");
        return new Pipeline().setStages(new PipelineStage[] {assembler, scorer}).fit(frame);
    }

    private void assertDoubles(PipelineModel pipeline) {
        ModelTransformer scorer = (ModelTransformer) pipeline.stages()[1];
        assertThat(json(pipeline.transform(frame), "doubled")).containsExactly("[2.0,4.0,6.0,8.0]");
        assertThat(scorer.getOrDefault(scorer.batchSize())).isEqualTo(7);
        assertThat(scorer.getOrDefault(scorer.handleNulls())).isEqualTo("error");
    }

    private static void assertRefused(Path stage, String cause) {
        assertThatThrownBy(() -> ModelTransformer.load(stage.toString()))
                .isInstanceOf(TenonException.class)
                .hasMessageContainingAll(stage.toString(), cause);
    }
}
