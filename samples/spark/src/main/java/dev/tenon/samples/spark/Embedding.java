package dev.tenon.samples.spark;

import dev.tenon.spark.TextEmbeddingTransformer;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Embedding a column of texts. */
final class Embedding {
    private Embedding() {}

    static Dataset<Row> embed(Path directory, Dataset<Row> frame) {
        TextEmbeddingTransformer embedder = TextEmbeddingTransformer.of(directory);
        Dataset<Row> embedded = embedder.setInputCol("body").transform(frame);
        return embedded;
    }
}
