package dev.tenon.spark;

import dev.tenon.Model;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Function1;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;

/** What travels with each task: the settings at the time of {@code transform}, and a handle to the model's bytes. */
record ScorePartition(
        Manifest manifest,
        Broadcast<byte[][]> bytes,
        ColumnMapping mapping,
        int batchSize,
        boolean nullsFail,
        boolean rowCheck)
        implements Function1<Iterator<InternalRow>, Iterator<InternalRow>>, Serializable {

    /** The model is loaded for the first row that needs it, so an empty partition costs nothing. */
    @Override
    public Iterator<InternalRow> apply(Iterator<InternalRow> rows) {
        ExecutorModel model = ExecutorModel.forTask(TaskContext.get(), manifest, Model.class);
        List<String> outputs =
                mapping.outputs().stream().map(output -> output.port().name()).toList();
        ExecutorModel.Use use = new ExecutorModel.Use(manifest.function(), outputs, rowCheck);
        WindowScorer scorer = new WindowScorer(mapping, () -> model.function(use, bytes), nullsFail);
        int windowSize = mapping.oneRowAtATime() ? 1 : batchSize;
        return CollectionConverters.asScala(
                new RowWindows(CollectionConverters.asJava(rows), windowSize, outputs.size(), scorer));
    }

    /** As a query plan shows it. */
    @Override
    public String toString() {
        return "Tenon " + manifest.function();
    }
}
