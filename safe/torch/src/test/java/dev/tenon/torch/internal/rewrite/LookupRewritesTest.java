package dev.tenon.torch.internal.rewrite;

import static dev.tenon.torch.internal.rewrite.Rewritten.random;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LookupRewritesTest {
    private static final int TABLES = 6;

    /** Table {@code i} has {@code 10 + i} rows of 4, and the last one another width if asked. */
    private static Rewritten lookups(long axis, long lastWidth) {
        return new Rewritten(TABLES, (b, ids) -> {
            List<Value> parts = new ArrayList<>();
            for (int i = 0; i < TABLES; i++) {
                parts.add(b.call("aten::embedding", random(10 + i, i == TABLES - 1 ? lastWidth : 4), ids.get(i)));
            }
            return b.call("aten::cat", parts, axis);
        });
    }

    /** Counts down from each table's last row. */
    private static Tensor[] ids(DType dtype, long... shape) {
        long size = LongStream.of(shape).reduce(1, Math::multiplyExact);
        return IntStream.range(0, TABLES)
                .mapToObj(i -> Tensor.of(
                                LongStream.range(0, size).map(k -> 9 + i - k).toArray(), shape)
                        .cast(dtype))
                .toArray(Tensor[]::new);
    }

    private static Tensor[] with(Tensor[] inputs, int index, Tensor other) {
        inputs[index] = other;
        return inputs;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, -1})
    void mergedLookupsAgreeForEveryRank(long axis) {
        try (Rewritten graph = lookups(axis, 4)) {
            graph.made("merged embedding look-ups: 6")
                    .agreesOn(ids(DType.INT64, 1))
                    .agreesOn(ids(DType.INT64, 10))
                    .agreesOn(ids(DType.INT32, 3))
                    .agreesOn(ids(DType.INT64, 0))
                    .agreesOn(ids(DType.INT64, 2, 3));
        }
    }

    @Test
    void anIdNeverReadsItsNeighboursTable() {
        try (Rewritten graph = lookups(1, 4)) {
            for (long id : new long[] {12, -1, Long.MAX_VALUE, Long.MIN_VALUE}) {
                graph.failsAlikeOn(with(ids(DType.INT64, 1), 2, Tensor.of(new long[] {id})));
            }
            graph.failsAlikeOn(with(ids(DType.INT64, 1), 2, Tensor.of(new float[] {1})))
                    .failsAlikeOn(with(ids(DType.INT64, 1), 2, Tensor.of(new boolean[] {true})))
                    .bothFailOn(with(ids(DType.INT64, 2), 2, Tensor.of(new long[] {1})))
                    .agreesOn(with(ids(DType.INT64, 1, 2), 2, Tensor.of(new long[] {1, 2, 3}, 1, 3)));
        }
    }

    @Test
    void aTableOfAnotherWidthStaysApart() {
        try (Rewritten graph = lookups(1, 7)) {
            graph.made("merged embedding look-ups: 5").agreesOn(ids(DType.INT64, 3));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, -1})
    void stackedColumnsAgree(long axis) {
        try (Rewritten graph = new Rewritten(TABLES, (b, x) -> b.call("aten::stack", x, axis))) {
            graph.made("stacked columns as rows: 1")
                    .agreesOn(ids(DType.FLOAT32, 3))
                    .agreesOn(ids(DType.FLOAT32, 0))
                    .agreesOn(ids(DType.INT64, 2, 3))
                    .agreesOn(with(ids(DType.INT32, 1), 2, Tensor.of(new double[] {0.5})))
                    .failsAlikeOn(with(ids(DType.FLOAT32, 3), 2, random(2)));
        }
    }
}
