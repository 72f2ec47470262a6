package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Signature;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.executor.Executor;
import dev.tenon.executor.Lowering;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.executor.graph.Value;
import dev.tenon.pass.PassPipeline;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.guard.Guards;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.lowering.TorchLowering;
import dev.tenon.torch.internal.rewrite.FunctionGraph;
import dev.tenon.torch.internal.rewrite.TorchPass;
import dev.tenon.torch.internal.rewrite.TorchPipeline;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** A program that the executor may run. It borrows the program. Thread-safe until it is closed. */
final class LoweredProgram implements AutoCloseable {
    private final Program program;
    private final TorchLowering lowering;
    private final List<String> rewrites;
    /** The leading parameters that are tensors, or optional ones, each with the spec of the same index. */
    private final int tensorCount;

    /** A call must give this many leading parameters, because the last of them has no default of None. */
    private final int requiredCount;

    private @Nullable BatchProof batchProof;

    private LoweredProgram(Program program, TorchLowering lowering, List<String> rewrites) {
        this.program = program;
        this.lowering = lowering;
        this.rewrites = rewrites;
        tensorCount = countTensorParameters(program);
        requiredCount = countRequiredParameters(program);
    }

    /** Returns null if the executor could run no call of {@code program}, or is switched off. */
    static @Nullable LoweredProgram tryLower(Program program) {
        if (countRequiredParameters(program) > countTensorParameters(program)) {
            return null;
        }
        try (Graph graph = program.graph().copy()) {
            Guards.add(graph);
            FunctionGraph function = TorchModel.describeGraph(program, graph);
            LowerToExecutor pass = new LowerToExecutor(program);
            List<String> rewrites = new PassPipeline<>(TorchPipeline.listSimplifications(pass))
                    .run(function)
                    .describe();
            return pass.result == null ? null : new LoweredProgram(program, pass.result, rewrites);
        }
    }

    /** The last pass, which leaves the graph as it is. */
    private static final class LowerToExecutor implements TorchPass {
        private final Program program;
        private @Nullable TorchLowering result;

        LowerToExecutor(Program program) {
            this.program = program;
        }

        @Override
        public String name() {
            return Executor.PASS_NAME;
        }

        @Override
        public int rewrite(FunctionGraph function) {
            if (function.changesModes() || function.hasUnusualTensors()) {
                return 0;
            }
            function.graph().removeDeadCode();
            try {
                result = new TorchLowering(
                        function.graph(),
                        program.state().size(),
                        (results, values) -> nameOutputs(program, results, values));
                return result.countLayers();
            } catch (UnsupportedGraphException e) {
                System.getLogger("dev.tenon")
                        .log(
                                Level.DEBUG,
                                "libtorch runs {0}: {1}",
                                program.signature().name(),
                                e.getMessage());
                return 0;
            }
        }
    }

    Lowering lowering() {
        return lowering;
    }

    Signature signature() {
        return program.signature();
    }

    List<String> rewrites() {
        return rewrites;
    }

    /** Checks the arguments, and returns them as the lowering's inputs; null if only libtorch takes them. */
    @Nullable
    List<Tensor> bindInputs(Arguments arguments) {
        program.check().accept(new InputView(arguments.values(), Map.of()));
        List<@Nullable Tensor> values = Arrays.asList(arguments.values());
        int count = values.contains(null) ? values.indexOf(null) : values.size();
        boolean hasGap = count < values.size() && values.stream().skip(count).anyMatch(value -> value != null);
        boolean plain = arguments.nested().isEmpty() && arguments.none().isEmpty() && !hasGap;
        return plain && count >= requiredCount && count <= tensorCount
                ? Arrays.asList(arguments.values()).subList(0, count)
                : null;
    }

    Map<String, String> findBatchObstacles(Arguments arguments, Set<String> batchedInputs) {
        return getBatchProof().findObstacles(arguments, batchedInputs);
    }

    /** No pass changes the program's own graph, so the proof can wait until a batcher asks for it. */
    private synchronized BatchProof getBatchProof() {
        if (batchProof == null) {
            batchProof = new BatchProof(program, true);
        }
        return batchProof;
    }

    @Override
    public void close() {
        lowering.close();
    }

    private static Lowering.Outputs nameOutputs(Program program, List<@Nullable Object> results, List<Value> values) {
        Results named = FlatOutputs.of(program.results(), results);
        return new Lowering.Outputs(
                named.names(),
                Arrays.stream(named.values())
                        .map(index -> values.get(index.toIntArray()[0]))
                        .toList());
    }

    private static int countTensorParameters(Program program) {
        List<TensorSpec> specs = program.signature().inputs();
        int count = 0;
        while (count < Math.min(specs.size(), program.parameters().size())
                && program.parameters()
                        .get(count)
                        .name()
                        .equals(specs.get(count).name())
                && program.parameters().get(count).type().required().equals(TorchType.TENSOR)) {
            count++;
        }
        return count;
    }

    private static int countRequiredParameters(Program program) {
        List<Parameter> parameters = new ArrayList<>(program.parameters());
        while (!parameters.isEmpty()
                && parameters.getLast().hasDefault()
                && parameters.getLast().defaultValue() == null) {
            parameters.removeLast();
        }
        return parameters.size();
    }
}
