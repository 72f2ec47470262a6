package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Executable;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Signature;
import dev.tenon.Backend.Tuning;
import dev.tenon.Plan;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.ir.Graph;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jetbrains.annotations.Nullable;

/** One function of a model, and the plan that it runs under. */
final class TorchFunction implements Executable, AutoCloseable {
    private final Program program;

    /** The state inputs of the calls that are made outside a session. */
    private final Supplier<List<Handle>> modelState;
    /** The graph before its rewrites, if a sample may come. Tuning closes it: it holds the weights a second time. */
    private final @Nullable Graph plain;

    private final BatchProof batchProof;
    private volatile Choice choice;

    /**
     * How the function runs.
     *
     * @param singleThreadedUpTo the most input values for which one thread is faster than several, or -1
     */
    record Choice(Compiled compiled, Plan plan, long singleThreadedUpTo) {}

    TorchFunction(
            Program program,
            Supplier<List<Handle>> modelState,
            Choice choice,
            @Nullable Graph plain,
            BatchProof batchProof) {
        this.batchProof = batchProof;
        this.modelState = modelState;
        this.program = program;
        this.choice = choice;
        this.plain = plain;
    }

    @Override
    public Signature signature() {
        return program.signature();
    }

    @Override
    public Plan plan() {
        return choice.plan();
    }

    @Override
    public Results run(Arguments arguments, int threads, Cancellation cancellation) {
        return run(arguments, modelState.get(), threads, cancellation);
    }

    Results run(Arguments arguments, List<Handle> state, int threads, Cancellation cancellation) {
        return compiled().run(arguments, state, limitThreads(arguments, threads), cancellation);
    }

    int limitThreads(Arguments arguments, int threads) {
        long limit = choice.singleThreadedUpTo();
        return threads > 1 && limit >= 0 && arguments.elementCount() <= limit ? 1 : threads;
    }

    Program program() {
        return program;
    }

    Compiled compiled() {
        return choice.compiled();
    }

    @Override
    public Map<String, String> findBatchObstacles(Arguments arguments, Set<String> batchedInputs) {
        return batchProof.findObstacles(arguments, batchedInputs);
    }

    @Override
    public @Nullable Tuning openTuning(Arguments sample, int threads) {
        return plain == null
                ? null
                : new TorchTuning(program, plain, choice, selected -> choice = selected, sample, threads);
    }

    @Override
    public void close() {
        choice.compiled().close();
    }
}
