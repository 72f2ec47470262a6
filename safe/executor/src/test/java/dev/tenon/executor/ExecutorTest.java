package dev.tenon.executor;

import static dev.tenon.executor.TestFunction.createRandom;
import static dev.tenon.executor.TestFunction.toWeight;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ErrorCode;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Products;
import dev.tenon.executor.graph.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf("dev.tenon.executor.Executor#isSupported")
class ExecutorTest {
    private final Tensor weight = createRandom(new Random(1), 96, 96);

    private Value applyLayers(GraphBuilder graph, List<Value> inputs) {
        Value value = inputs.getFirst();
        for (int i = 0; i < 4; i++) {
            value = graph.map(Operation.TANH, Products.multiply(graph, value, toWeight(graph, weight)));
        }
        return value;
    }

    @Test
    void concurrentCallsOfManyShapesGiveEachRowTheSameBits() throws Exception {
        float[] rows = createRandom(new Random(2), 200, 96).toFloatArray();
        for (boolean int8 : new boolean[] {false, true}) {
            try (TestFunction function = new TestFunction(int8, this::applyLayers);
                    ExecutorService callers = Executors.newFixedThreadPool(4)) {
                List<Future<float[]>> results = IntStream.rangeClosed(1, 200)
                        .mapToObj(count -> callers.submit(
                                () -> function.run(Tensor.of(Arrays.copyOf(rows, count * 96), count, 96))))
                        .toList();
                float[] all = results.getLast().get();
                for (Future<float[]> result : results) {
                    assertThat(result.get()).isEqualTo(Arrays.copyOf(all, result.get().length));
                }
            }
        }
    }

    @Test
    void aCancelledCallStopsBetweenStepsAndLeavesTheExecutorUsable() {
        Tensor input = createRandom(new Random(3), 8, 96);
        try (TestFunction function = new TestFunction(false, this::applyLayers)) {
            float[] expected = function.run(input);
            AtomicInteger checkCount = new AtomicInteger();
            assertThatThrownBy(() -> function.executor.run(List.of(input), 2, () -> checkCount.incrementAndGet() == 3))
                    .isInstanceOfSatisfying(
                            TenonException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.CANCELLED));
            assertThat(checkCount).hasValue(3);
            assertThat(function.run(input)).isEqualTo(expected);
        }
    }

    @Test
    void packedWeightsCountInTheUsageUntilTheExecutorIsClosed() {
        long before = Tenon.usage().nativeBytes();
        try (TestFunction function = new TestFunction(false, this::applyLayers)) {
            function.run(createRandom(new Random(5), 1, 96));
            assertThat(Tenon.usage().nativeBytes() - before).isGreaterThanOrEqualTo(2L * 96 * 96 * Float.BYTES);
        }
        assertThat(Tenon.usage().nativeBytes()).isEqualTo(before);
    }

    @Test
    void invalidShapesAndIndicesAreLeftToTheRuntime() {
        try (TestFunction layers = new TestFunction(false, this::applyLayers);
                TestFunction lookup =
                        new TestFunction(false, (graph, x) -> graph.gather(toWeight(graph, weight), 0, x.getFirst()))) {
            for (Tensor input : List.of(
                    createRandom(new Random(4), 2, 95),
                    Tensor.of(new float[0], 0, 96),
                    Tensor.of(new double[96], 1, 96))) {
                assertThat(layers.executor.run(List.of(input), 1, () -> false)).isInstanceOf(Outcome.Unsupported.class);
            }
            for (long index : new long[] {-1, 96, 1L << 32}) {
                assertThat(lookup.executor.run(List.of(Tensor.of(new long[] {0, index}, 2)), 1, () -> false))
                        .isInstanceOf(Outcome.Rejected.class);
            }
        }
    }

    @Test
    void theLeastRecentlyUsedPlansAreDroppedAtTheByteLimit() {
        AtomicInteger planCount = new AtomicInteger();
        Tensor literal = Tensor.of(new float[3 << 20], 3 << 20);
        try (TestFunction function = new TestFunction(false, (graph, _) -> {
            planCount.incrementAndGet();
            return graph.slice(graph.addLiteral(literal), 0, 0, 1, 1);
        })) {
            IntStream.of(1, 2, 1, 2).forEach(size -> function.run(Tensor.of(new float[size], size)));
            assertThat(planCount).hasValue(2);
            IntStream.of(3, 2, 1).forEach(size -> function.run(Tensor.of(new float[size], size)));
            assertThat(planCount).hasValue(4);
        }
    }
}
