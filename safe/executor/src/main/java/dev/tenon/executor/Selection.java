package dev.tenon.executor;

import dev.tenon.Backend.Tuning;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.scheduler.Cancellation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jetbrains.annotations.Nullable;

/**
 * Whether a function runs on its executor, as it does unless tuning finds the runtime faster, and the {@link Plan} that
 * says so. Thread-safe. It borrows the executor.
 */
public final class Selection {
    static final String PLAN_NAME = "prepared";

    private static final Outcome.Unsupported RUNTIME_SELECTED =
            new Outcome.Unsupported("the runtime was faster on the sample");

    private final Executor executor;
    private final List<String> rewrites;
    private volatile Plan plan;
    private volatile boolean reportsRuntime;
    private volatile boolean usesRuntime;

    /** {@code rewrites} are those that the back end's passes made before the lowering. */
    public Selection(Executor executor, List<String> rewrites) {
        this.executor = executor;
        this.rewrites = rewrites;
        plan = executor.options().int8()
                ? new Plan(
                        PLAN_NAME + ", int8", "int8 was requested, so no float32 plan is measured", rewrites, List.of())
                : new Plan(PLAN_NAME, "the default; LoadOptions.withSample measures others", rewrites, List.of());
    }

    public Plan plan() {
        Plan current = plan;
        if (reportsRuntime) {
            return current;
        }
        List<String> all = new ArrayList<>(rewrites);
        all.addAll(executor.describeLatestPlan());
        return new Plan(current.name(), current.reason(), all, current.trials());
    }

    /** Runs one call on the executor, unless the runtime was selected for it. */
    public Outcome run(List<Tensor> inputs, int threadCount, Cancellation cancellation) {
        return usesRuntime
                ? RUNTIME_SELECTED
                : executor.run(
                        inputs,
                        threadCount,
                        cancellation == Cancellation.NEVER ? () -> false : cancellation::isCancelled);
    }

    /**
     * Adds the executor to the runtime's candidates. Returns null with int8, whose results no candidate would match.
     *
     * @param sample null if the executor cannot take it
     * @param onExecutorSelected runs after the tuning has ended, if the runtime is no longer needed
     */
    public @Nullable Tuning openTuning(
            @Nullable List<Tensor> sample,
            int threadCount,
            Supplier<@Nullable Tuning> runtime,
            Runnable onExecutorSelected) {
        Tuning others = executor.options().int8() ? null : runtime.get();
        return others == null ? null : new JointTuning(executor, this, others, sample, threadCount, onExecutorSelected);
    }

    void selectExecutor(Plan chosen) {
        plan = chosen;
    }

    /** The runtime gets the shapes of {@code sample}, on which it won, or all calls if the executor's outputs were wrong. */
    void selectRuntime(Plan chosen, @Nullable List<Tensor> sample) {
        plan = chosen;
        reportsRuntime = true;
        usesRuntime =
                chosen.trials().stream().anyMatch(trial -> trial.name().equals(PLAN_NAME) && trial.time() == null);
        if (sample != null) {
            executor.adopt(
                    new Executor.Tuned(new PlanCache.Key(sample), new PlanCache.Refused(RUNTIME_SELECTED), null));
        }
    }
}
