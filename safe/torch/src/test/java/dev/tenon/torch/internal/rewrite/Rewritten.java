package dev.tenon.torch.internal.rewrite;

import static dev.tenon.testing.TensorAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** One graph, plain and with the default rewrites, so that a test can compare them. */
public final class Rewritten implements AutoCloseable {
    private final Routine plain;
    private final Routine rewritten;
    private final List<String> made;

    Rewritten(int inputs, BiFunction<Builder, List<Value>, Value> body) {
        this(inputs, Map.of(), body);
    }

    Rewritten(int inputs, Map<Integer, Integer> inputRanks, BiFunction<Builder, List<Value>, Value> body) {
        try (Graph graph = Graph.create()) {
            List<Value> values = Stream.generate(() -> graph.block().addInput(TorchType.TENSOR))
                    .limit(inputs)
                    .toList();
            graph.block().addOutput(body.apply(Builder.atEndOf(graph.block()), values));
            plain = graph.compile();
            made = TorchPipeline.of(LoadOptions.defaults())
                    .run(List.of(new FunctionGraph(graph, false, inputRanks)))
                    .getFirst()
                    .describe();
            rewritten = graph.compile();
        }
    }

    /** Normal values, the same for the same shape. */
    public static Tensor random(long... shape) {
        Random random = new Random(Arrays.hashCode(shape));
        float[] values = new float[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)];
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) random.nextGaussian();
        }
        return Tensor.wrap(values, shape);
    }

    /** The same, with its first value replaced. */
    static Tensor starting(float first, long... shape) {
        float[] values = random(shape).toFloatArray();
        values[0] = first;
        return Tensor.wrap(values, shape);
    }

    Rewritten made(String... rewrites) {
        assertThat(made).contains(rewrites);
        return this;
    }

    Rewritten leftOut(String rewrite) {
        assertThat(made).noneMatch(line -> line.startsWith(rewrite));
        return this;
    }

    Rewritten agreesOn(Tensor... inputs) {
        return agreesWithin(1e-3, inputs);
    }

    Rewritten agreesWithin(double tolerance, Tensor... inputs) {
        Tensor expected = run(plain, inputs, 1);
        assertClose(run(rewritten, inputs, 1), expected, tolerance, tolerance);
        assertClose(run(rewritten, inputs, 2), expected, tolerance, tolerance);
        return this;
    }

    Rewritten failsAlikeOn(Tensor... inputs) {
        Throwable expected = catchThrowable(() -> run(plain, inputs, 1));
        assertThat(expected).isInstanceOf(TenonException.class);
        assertThat(catchThrowable(() -> run(rewritten, inputs, 1))).hasMessage(expected.getMessage());
        return this;
    }

    Rewritten bothFailOn(Tensor... inputs) {
        assertThat(catchThrowable(() -> run(plain, inputs, 1))).isInstanceOf(TenonException.class);
        assertThat(catchThrowable(() -> run(rewritten, inputs, 1))).isInstanceOf(TenonException.class);
        return this;
    }

    private static Tensor run(Routine routine, Tensor[] inputs, int threads) {
        StackWriter stack = new StackWriter(inputs.length);
        Arrays.stream(inputs).forEach(stack::add);
        return (Tensor) routine.call(stack, 0, threads).values().get(0);
    }

    @Override
    public void close() {
        plain.close();
        rewritten.close();
    }
}
