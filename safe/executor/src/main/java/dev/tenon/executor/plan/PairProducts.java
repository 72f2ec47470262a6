package dev.tenon.executor.plan;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.kernel.Cpu;
import dev.tenon.executor.step.PairedWeights;
import org.jetbrains.annotations.Nullable;

/** Moves a quarter of a large linear layer's multiplications to the adders, on CPUs where those would be idle. */
record PairProducts(WeightStore weights) implements NodeRewrite {
    /** With fewer rows, a layer waits for its weights to arrive from memory. */
    private static final int MIN_ROWS = 24;
    /**
     * Of the weights to the inputs and outputs of a row. Below it, preparing the rows and correcting the results takes
     * as long as the pairs save.
     */
    private static final int MIN_WEIGHTS_PER_VALUE = 256;

    @Override
    public String name() {
        return "paired products";
    }

    @Override
    public @Nullable Operator findReplacement(Node node) {
        if (!Cpu.hasSeparateAdders() || !(node.operator() instanceof Operator.Linear)) {
            return null;
        }
        View weight = node.input(1);
        boolean eligible = node.input(0).size(0) >= MIN_ROWS
                && weight.elementCount() / (weight.size(0) + weight.size(1)) >= MIN_WEIGHTS_PER_VALUE
                && PairedWeights.isEligible(weight, weights);
        return eligible ? new Operator.Linear(Operator.Precision.PAIRED) : null;
    }
}
