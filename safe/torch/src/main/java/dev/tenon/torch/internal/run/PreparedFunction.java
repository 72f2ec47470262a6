package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Executable;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Signature;
import dev.tenon.Backend.Tuning;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.executor.Executor;
import dev.tenon.executor.Outcome;
import dev.tenon.executor.Selection;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.scheduler.Cancellation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** A function that runs on the executor where it can, and otherwise in libtorch. Thread-safe until it is closed. */
final class PreparedFunction implements Executable, AutoCloseable {
    private final LoweredProgram program;
    private final Executor executor;
    private final Selection selection;
    private final Fallback fallback;

    /**
     * The same function in libtorch.
     *
     * @param saved is cheap to open, for calls that are expected to fail
     * @param index among the functions of both models
     */
    record Fallback(LazyTorchModel rewritten, LazyTorchModel saved, int index, int functionCount) {}

    /** Takes over {@code program}. */
    PreparedFunction(LoweredProgram program, WeightStore weights, boolean int8, Fallback fallback) {
        this.program = program;
        this.fallback = fallback;
        executor = new Executor(program.lowering(), weights, new Executor.Options(int8, false));
        selection = new Selection(executor, program.rewrites());
    }

    @Override
    public Signature signature() {
        return program.signature();
    }

    @Override
    public Plan plan() {
        return selection.plan();
    }

    @Override
    public Results run(Arguments arguments, int threads, Cancellation cancellation) {
        List<Tensor> inputs = program.bindInputs(arguments);
        return switch (inputs == null ? null : selection.run(inputs, threads, cancellation)) {
            case Outcome.Completed(Results results) -> results;
            case Outcome.Rejected _ -> getFunction(fallback.saved).run(arguments, threads, cancellation);
            case null, default -> getFunction(fallback.rewritten).run(arguments, threads, cancellation);
        };
    }

    @Override
    public Map<String, String> findBatchObstacles(Arguments arguments, Set<String> batchedInputs) {
        return program.findBatchObstacles(arguments, batchedInputs);
    }

    @Override
    public @Nullable Tuning openTuning(Arguments sample, int threads) {
        return selection.openTuning(
                program.bindInputs(sample),
                threads,
                () -> getFunction(fallback.rewritten).openTuning(sample, threads),
                () -> {
                    if (fallback.functionCount == 1) {
                        fallback.rewritten.close();
                    }
                });
    }

    @Override
    public void close() {
        executor.close();
        program.close();
    }

    private Executable getFunction(LazyTorchModel model) {
        return model.get().functions().get(fallback.index);
    }
}
