package dev.tenon.torch.internal.lowering;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.LoadedModel;
import dev.tenon.LoadOptions;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.Tolerance;
import dev.tenon.pass.PassPipeline;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.run.GraphStatistics;
import dev.tenon.torch.internal.run.PreparedModel;
import dev.tenon.torch.internal.run.Program;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** A graph with one output, to run both on the executor and in libtorch as it was built. */
record LoweredGraph(BiFunction<Builder, List<Value>, Value> body) {
    /** An output, and the plan's rewrites. */
    record Run(Tensor output, String rewrites) {}

    /** The same values for the same arguments. */
    static Tensor createRandom(double deviation, long... shape) {
        Random random = new Random(Arrays.hashCode(shape) + Double.hashCode(deviation));
        float[] values = new float[(int) Arrays.stream(shape).reduce(1, (left, right) -> left * right)];
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) (random.nextGaussian() * deviation);
        }
        return Tensor.of(values, shape);
    }

    /** Asserts that the executor runs the graph, and gives libtorch's result. Returns the plan's rewrites. */
    String assertRunsOnExecutor(String label, Tensor... inputs) {
        String rewrites = assertMatchesLibtorch(label, inputs);
        assertThat(rewrites).as(label).contains("prepared plans").doesNotContain("no prepared plan");
        return rewrites;
    }

    String assertMatchesLibtorch(String label, Tensor... inputs) {
        Tensor expected = run(LoadOptions.defaults().withRewrites(false), inputs).output;
        Run actual = run(LoadOptions.defaults(), inputs);
        assertThat(Tolerance.ROUNDING.holds(expected, actual.output))
                .as("%s: %s, expected %s", label, actual.output, expected)
                .isTrue();
        return actual.rewrites;
    }

    Run runWithout(String passName, Tensor... inputs) {
        System.setProperty(PassPipeline.DISABLED_PROPERTY, passName);
        try {
            return run(LoadOptions.defaults(), inputs);
        } finally {
            System.clearProperty(PassPipeline.DISABLED_PROPERTY);
        }
    }

    LoadedModel open(LoadOptions options, int inputCount) {
        Graph graph = Graph.create();
        List<Value> parameters = IntStream.range(0, inputCount)
                .mapToObj(_ -> graph.block().addInput(TorchType.TENSOR))
                .toList();
        graph.block().addOutput(body.apply(Builder.atEndOf(graph.block()), parameters));
        List<TensorSpec> specs = IntStream.range(0, inputCount)
                .mapToObj(i -> new TensorSpec("x" + i, null, null))
                .toList();
        Program program =
                Program.flat("forward", graph, List.of(), specs, List.of(new TensorSpec("y", null, null)), _ -> {});
        GraphStatistics statistics = new GraphStatistics();
        statistics.add(program);
        return PreparedModel.open(List.of(program), statistics, options);
    }

    Run run(LoadOptions options, Tensor... inputs) {
        try (LoadedModel model = open(options, inputs.length)) {
            Tensor output = model.functions()
                    .getFirst()
                    .run(new Arguments(inputs, Map.of(), Set.of()), 2, Cancellation.NEVER)
                    .values()[0];
            return new Run(
                    output, model.functions().getFirst().plan().rewrites().toString());
        }
    }
}
