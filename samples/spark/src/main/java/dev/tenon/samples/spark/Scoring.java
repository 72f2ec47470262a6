package dev.tenon.samples.spark;

import dev.tenon.LoadOptions;
import dev.tenon.Tensor;
import dev.tenon.spark.ModelTransformer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Scoring a DataFrame, alone and in a saved pipeline. */
final class Scoring {
    private Scoring() {}

    /** A session on this machine's cores, which listens on the loopback address only. */
    static SparkSession localSession() {
        return SparkSession.builder()
                .master("local[*]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .getOrCreate();
    }

    static Dataset<Row> score(Path path, Dataset<Row> frame) {
        ModelTransformer scorer =
                ModelTransformer.of(path).setInput("x", "features").setOutput("output", "scores");
        Dataset<Row> scored = scorer.transform(frame);
        return scored;
    }

    static ModelTransformer torchScript(Path path) {
        Map<String, Tensor> sample = Map.of("x", Tensor.of(new float[8], 2, 4));
        ModelTransformer scorer =
                ModelTransformer.of(path, LoadOptions.defaults().withSample(sample));
        return scorer;
    }

    static Dataset<Row> saveAndLoad(ModelTransformer scorer, Dataset<Row> frame, String directory) throws IOException {
        VectorAssembler assembler = new VectorAssembler()
                .setInputCols(new String[] {"a", "b", "c", "d"})
                .setOutputCol("x");
        PipelineStage[] stages = {assembler, scorer};
        new Pipeline().setStages(stages).fit(frame).save(directory);
        Dataset<Row> scored = PipelineModel.load(directory).transform(frame);
        return scored;
    }
}
