package dev.tenon.executor.plan;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.step.WeightMagnitudes;
import org.jetbrains.annotations.Nullable;

/** Runs linear layers in 8 bits. Small ones, such as a classifier's last, would lose accuracy and gain no speed. */
record QuantizeLinears(WeightStore weights) implements NodeRewrite {
    private static final int MIN_DEPTH = 64;
    private static final int MIN_COLUMNS = 32;

    @Override
    public String name() {
        return "int8 linear layers";
    }

    @Override
    public @Nullable Operator findReplacement(Node node) {
        if (!node.operator().equals(new Operator.Linear(Operator.Precision.QUANTIZABLE))) {
            return null;
        }
        View weight = node.input(1);
        boolean eligible = weight.size(0) >= MIN_COLUMNS
                && weight.size(1) >= MIN_DEPTH
                && weight.size(1) % Integer.BYTES == 0
                && Double.isFinite(WeightMagnitudes.findLargest(weight.buffer(), weights));
        return eligible ? new Operator.Linear(Operator.Precision.INT8) : null;
    }
}
