package dev.tenon.spark;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.ModelFile;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.text.TextEmbedder;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jetbrains.annotations.Nullable;
import scala.Function1;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;

/** What travels with each task of a {@link TextEmbeddingTransformer}. Only this class needs {@code tenon-text}. */
record EmbedPartition(
        Manifest manifest,
        Broadcast<byte[][]> bytes,
        int inputIndex,
        OutputColumn output,
        @Nullable String prompt,
        int batchSize)
        implements Function1<Iterator<InternalRow>, Iterator<InternalRow>>, Serializable {
    /** An embedder, and the temporary directory that it was loaded from. */
    private record LoadedEmbedder(ModelFile file, TextEmbedder embedder) implements AutoCloseable {
        static LoadedEmbedder load(ModelBytes bytes, LoadOptions options) {
            ModelFile file = ModelFile.open(bytes.stream());
            try {
                return new LoadedEmbedder(file, TextEmbedder.load(file.path(), options));
            } catch (Throwable e) {
                file.close();
                throw e;
            }
        }

        @Override
        public void close() {
            try (file) {
                embedder.close();
            }
        }
    }

    /** Loads the model once, so that a bad one fails here and not in a task. */
    static PackedModel pack(Path directory, LoadOptions options) {
        Manifest.Options saved = Manifest.Options.of(options);
        try (TextEmbedder embedder = TextEmbedder.load(directory, saved.toLoadOptions())) {
            ModelBytes bytes = ModelBytes.readHuggingFaceDirectory(directory);
            Port vectors = new Port("embedding", DType.FLOAT32, List.of(-1L, (long) embedder.dimension()), false);
            return new PackedModel(
                    new Manifest(Manifest.VERSION, bytes.sha256(), "embed", saved, List.of(), List.of(vectors)), bytes);
        } catch (IOException e) {
            throw TenonException.of(e);
        }
    }

    @Override
    public Iterator<InternalRow> apply(Iterator<InternalRow> rows) {
        ExecutorModel model = ExecutorModel.forTask(TaskContext.get(), manifest, TextEmbedder.class);
        return CollectionConverters.asScala(
                new RowWindows(CollectionConverters.asJava(rows), batchSize, 1, window -> embed(model, window)));
    }

    private void embed(ExecutorModel model, List<RowWindows.PendingRow> window) {
        List<RowWindows.PendingRow> rows =
                window.stream().filter(row -> !row.input().isNullAt(inputIndex)).toList();
        if (rows.isEmpty()) {
            return;
        }
        TextEmbedder embedder = model.getOrLoad(
                        LoadedEmbedder.class, options -> LoadedEmbedder.load(new ModelBytes(bytes.value()), options))
                .embedder();
        List<String> texts = rows.stream()
                .map(row -> row.input().getUTF8String(inputIndex).toString())
                .toList();
        Tensor vectors = prompt == null
                ? embedder.embed(texts)
                : embedder.embedWithTokenCounts(texts, prompt).vectors();
        IntFunction<Object> cells = output.cells(vectors);
        for (int i = 0; i < rows.size(); i++) {
            rows.get(i).newCells()[0] = cells.apply(i);
        }
    }

    /** As a query plan shows it. */
    @Override
    public String toString() {
        return "Tenon embed";
    }
}
