package dev.tenon.samples.spark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.tensorflow.Result;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.Session;
import org.tensorflow.Tensor;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.ndarray.buffer.DataBuffers;
import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.SignatureDef;
import org.tensorflow.types.TFloat32;
import org.tensorflow.types.TInt64;

/**
 * What the benchmark compares with: a tuned {@code mapPartitions} over TensorFlow-Java, which loads the ranker once
 * for each JVM, fills primitive arrays and streams the partition.
 */
record PlainScorer(String path, boolean onCallersThread, List<String> columns, int batchSize)
        implements MapPartitionsFunction<Row, Row> {
    private static final Map<String, SavedModelBundle> LOADED = new ConcurrentHashMap<>();

    @Override
    public Iterator<Row> call(Iterator<Row> rows) {
        SavedModelBundle bundle = LOADED.computeIfAbsent(path, absent -> load());
        SignatureDef signature = bundle.metaGraphDef().getSignatureDefOrThrow("serving_default");
        return new Iterator<>() {
            private Iterator<Row> scored = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                return scored.hasNext() || rows.hasNext();
            }

            @Override
            public Row next() {
                if (!scored.hasNext()) {
                    List<Row> batch = new ArrayList<>(batchSize);
                    while (batch.size() < batchSize && rows.hasNext()) {
                        batch.add(rows.next());
                    }
                    scored = withScores(batch, run(bundle.session(), signature, batch));
                }
                return scored.next();
            }
        };
    }

    private SavedModelBundle load() {
        ConfigProto config = ConfigProto.newBuilder()
                .setInterOpParallelismThreads(onCallersThread ? -1 : 0)
                .build();
        return SavedModelBundle.loader(path).withConfigProto(config).load();
    }

    private float[] run(Session session, SignatureDef signature, List<Row> batch) {
        List<Tensor> tensors = new ArrayList<>();
        Session.Runner runner =
                session.runner().fetch(signature.getOutputsOrThrow("output_0").getName());
        for (int column = 0; column < columns.size(); column++) {
            tensors.add(tensor(batch, column));
            runner.feed(signature.getInputsOrThrow(columns.get(column)).getName(), tensors.get(column));
        }
        float[] scores = new float[batch.size()];
        try (Result result = runner.run()) {
            ((TFloat32) result.get(0)).copyTo(DataBuffers.of(scores, false, false));
        } finally {
            tensors.forEach(Tensor::close);
        }
        return scores;
    }

    private Tensor tensor(List<Row> batch, int column) {
        if (columns.get(column).startsWith("id")) {
            long[] ids = new long[batch.size()];
            for (int row = 0; row < ids.length; row++) {
                ids[row] = batch.get(row).getLong(column);
            }
            return TInt64.tensorOf(Shape.of(ids.length), DataBuffers.of(ids, true, false));
        }
        float[] numbers = new float[batch.size()];
        for (int row = 0; row < numbers.length; row++) {
            numbers[row] = batch.get(row).getFloat(column);
        }
        return TFloat32.tensorOf(Shape.of(numbers.length), DataBuffers.of(numbers, true, false));
    }

    private Iterator<Row> withScores(List<Row> batch, float[] scores) {
        List<Row> scored = new ArrayList<>(batch.size());
        for (int row = 0; row < scores.length; row++) {
            Object[] cells = new Object[columns.size() + 1];
            for (int column = 0; column < columns.size(); column++) {
                cells[column] = batch.get(row).get(column);
            }
            cells[columns.size()] = scores[row];
            scored.add(RowFactory.create(cells));
        }
        return scored.iterator();
    }
}
