package dev.tenon.executor;

import static dev.tenon.executor.TestFunction.createRandom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Images;
import dev.tenon.executor.graph.Products;
import dev.tenon.executor.graph.Value;
import dev.tenon.executor.graph.Window;
import dev.tenon.executor.memory.Mapping;
import dev.tenon.executor.memory.Memory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

@EnabledIf("dev.tenon.executor.Executor#isSupported")
class ReleasedWeightsTest {
    private static final int SIZE = 252;

    private final Random random = new Random(1);
    private final float[] values = createRandom(random, SIZE, SIZE).toFloatArray();
    private Mapping memory;

    /** Not at the start of a page, like a block from malloc. */
    private long address;

    @BeforeEach
    void writeWeight() {
        memory = new Mapping(1 << 20);
        address = memory.address() + Memory.ALIGNMENT;
        Memory.write(values, address);
    }

    @AfterEach
    void freeWeight() {
        memory.close();
    }

    private Value borrow(GraphBuilder graph, int... shape) {
        return Value.of(graph.weights().borrow(address, DType.FLOAT32, shape).view());
    }

    private Value multiply(GraphBuilder graph, List<Value> inputs) {
        return Products.multiply(graph, inputs.getFirst(), borrow(graph, SIZE, SIZE));
    }

    private int[] readBits() {
        return Memory.slice(address, (long) values.length * Float.BYTES).toArray(ValueLayout.JAVA_INT);
    }

    private void assertReleased() {
        assertThat(Arrays.stream(readBits()).filter(bits -> bits == 0).count()).isGreaterThan(values.length * 9L / 10);
    }

    private void assertIntact() {
        assertThat(readBits())
                .isEqualTo(IntStream.range(0, values.length)
                        .map(i -> Float.floatToRawIntBits(values[i]))
                        .toArray());
    }

    @Test
    void aPackedWeightIsReleasedAndRestoredBitForBit() {
        values[20_000] = Float.intBitsToFloat(0x7f80_0001);
        values[20_001] = Float.MIN_VALUE;
        values[20_002] = -0.0f;
        Memory.write(values, address);
        try (TestFunction function = new TestFunction(false, this::multiply)) {
            function.run(createRandom(random, 1, SIZE));
            assertReleased();
            function.run(createRandom(random, 7, SIZE));
            assertReleased();
            function.weights.retainAll();
            function.weights.retainAll();
            function.weights.releaseAll();
            assertIntact();
            function.weights.releaseAll();
            assertReleased();
            function.weights.retain(address + 100_000, 1);
            assertIntact();
        }
    }

    @Test
    void aGroupedFilterIsRestored() {
        try (TestFunction function = new TestFunction(false, (graph, inputs) -> {
            Value filter = graph.permute(borrow(graph, 126, 56, 3, 3), 0, 2, 3, 1);
            Window window = new Window(3, 1, 1, 0, 2);
            return Images.convolve(graph, inputs.getFirst(), filter, window, window, 3);
        })) {
            function.run(createRandom(random, 1, 4, 4, 168));
            assertReleased();
            function.weights.retainAll();
            assertIntact();
        }
    }

    @Test
    void aQuantizedWeightStays() {
        try (TestFunction function = new TestFunction(true, this::multiply)) {
            function.run(createRandom(random, 1, SIZE));
            assertIntact();
        }
    }

    @Test
    void aViewWithGapsStays() {
        try (TestFunction function = new TestFunction(
                false,
                (graph, inputs) -> Products.multiply(
                        graph, inputs.getFirst(), graph.slice(borrow(graph, SIZE, SIZE), 1, 0, SIZE / 2, 2)))) {
            function.run(createRandom(random, 1, SIZE));
            assertIntact();
        }
    }

    @Test
    void aWeightInAMappedFileStays(@TempDir Path directory) throws IOException {
        Path file = Files.write(
                directory.resolve("weight"),
                Memory.slice(address, (long) values.length * Float.BYTES).toArray(ValueLayout.JAVA_BYTE));
        try (Arena arena = Arena.ofShared();
                FileChannel channel = FileChannel.open(file);
                TestFunction function = new TestFunction(false, this::multiply)) {
            address = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena)
                    .address();
            function.run(createRandom(random, 1, SIZE));
            function.weights.retainAll();
            assertIntact();
        }
    }

    /** Each row count uses the same memory in another way, in whichever order the threads plan them. */
    @Test
    void plansThatUseOneWeightDifferentlyAllReadItsValues() throws Exception {
        BiFunction<GraphBuilder, List<Value>, Value> body = (graph, inputs) -> {
            Value input = inputs.getFirst();
            Value weight = borrow(graph, SIZE, SIZE);
            return switch (input.size(0) % 4) {
                case 0 -> Products.multiply(graph, input, weight);
                case 1 -> Products.multiply(graph, input, graph.transpose(weight, 0, 1));
                case 2 -> Products.multiply(graph, input, graph.transpose(graph.slice(weight, 0, 90, 100, 1), 0, 1));
                default -> graph.concatenate(List.of(input, graph.slice(weight, 0, 100, 20, 1)), 0);
            };
        };
        List<Tensor> inputs = IntStream.rangeClosed(4, 11)
                .mapToObj(rowCount -> createRandom(random, rowCount, SIZE))
                .toList();
        List<float[]> expected = inputs.stream()
                .map(input -> {
                    try (TestFunction function = new TestFunction(false, body)) {
                        function.weights.retainAll();
                        return function.run(input);
                    }
                })
                .toList();
        for (int threadCount : new int[] {1, 4, 4, 4}) {
            try (TestFunction function = new TestFunction(false, body);
                    ExecutorService callers = Executors.newFixedThreadPool(threadCount)) {
                List<Future<float[]>> results = inputs.stream()
                        .map(input -> callers.submit(() -> function.run(input)))
                        .toList();
                for (int i = 0; i < inputs.size(); i++) {
                    assertThat(results.get(i).get()).isEqualTo(expected.get(i));
                }
                function.weights.retainAll();
                assertIntact();
            }
        }
    }
}
