package dev.tenon.executor;

import dev.tenon.Backend.Candidate;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Tuning;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.plan.ExecutionPlan;
import dev.tenon.executor.plan.Variation;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The candidates of an executor's function: its plan and the variations of it, if it covers the sample, and then the runtime's own. */
final class JointTuning implements Tuning {
    private final Executor executor;
    private final Selection selection;
    private final Tuning others;
    private final @Nullable List<Tensor> sample;
    private final int threadCount;
    private final Runnable onExecutorSelected;

    /** Those of the plans that have not been selected. */
    private final List<WeightStore> stores = new ArrayList<>();

    private boolean executorSelected;

    JointTuning(
            Executor executor,
            Selection selection,
            Tuning others,
            @Nullable List<Tensor> sample,
            int threadCount,
            Runnable onExecutorSelected) {
        this.executor = executor;
        this.selection = selection;
        this.others = others;
        this.sample = sample;
        this.threadCount = threadCount;
        this.onExecutorSelected = onExecutorSelected;
    }

    @Override
    public Candidate savedGraph() {
        return new RuntimeCandidate(others.savedGraph());
    }

    @Override
    public List<Candidate> candidates() {
        List<Candidate> candidates = new ArrayList<>();
        if (sample != null && executor.run(sample, threadCount, () -> false) instanceof Outcome.Completed) {
            List<ExecutionPlan> distinct = new ArrayList<>();
            for (Variation variation : Variation.values()) {
                WeightStore store = executor.weights().createChild();
                stores.add(store);
                PlanCache.Planned planned = executor.createPlan(sample, variation, store);
                if (distinct.stream().noneMatch(planned.plan()::hasSameAlgorithms)) {
                    distinct.add(planned.plan());
                    candidates.add(new ExecutorCandidate(
                            sample, variation, new Executor.Tuned(new PlanCache.Key(sample), planned, store)));
                }
            }
        }
        others.candidates().forEach(candidate -> candidates.add(new RuntimeCandidate(candidate)));
        return candidates;
    }

    @Override
    public void close() {
        stores.forEach(WeightStore::close);
        others.close();
        if (executorSelected) {
            onExecutorSelected.run();
        }
    }

    private final class ExecutorCandidate implements Candidate {
        private final List<Tensor> inputs;
        private final Variation variation;
        private final Executor.Tuned choice;

        ExecutorCandidate(List<Tensor> inputs, Variation variation, Executor.Tuned choice) {
            this.inputs = inputs;
            this.variation = variation;
            this.choice = choice;
        }

        @Override
        public String name() {
            return Selection.PLAN_NAME + variation.suffix();
        }

        @Override
        public List<String> rewrites() {
            return selection.plan().rewrites();
        }

        @Override
        public Results run() {
            return ((Outcome.Completed) executor.run(choice.key(), choice.entry(), inputs, threadCount, () -> false))
                    .results();
        }

        @Override
        public void select(Plan plan) {
            executor.adopt(choice);
            stores.remove(choice.store());
            selection.selectExecutor(plan);
            executorSelected = true;
        }
    }

    private final class RuntimeCandidate implements Candidate {
        private final Candidate candidate;

        RuntimeCandidate(Candidate candidate) {
            this.candidate = candidate;
        }

        @Override
        public String name() {
            return candidate.name();
        }

        @Override
        public List<String> rewrites() {
            return candidate.rewrites();
        }

        @Override
        public Results run() {
            return candidate.run();
        }

        @Override
        public void select(Plan plan) {
            candidate.select(plan);
            selection.selectRuntime(plan, sample);
        }

        @Override
        public void discard() {
            candidate.discard();
        }
    }
}
