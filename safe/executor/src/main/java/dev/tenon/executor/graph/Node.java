package dev.tenon.executor.graph;

import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** One operator with its operands. No node writes a buffer other than its own outputs. */
public record Node(
        Operator operator,
        List<View> inputs,
        List<Buffer> outputs,
        @Nullable Epilogue epilogue) {
    /**
     * Elementwise work on a node's result, seen as a matrix, while that is in the cache.
     *
     * @param pointwise its input 0 is the result, and its input {@code i + 1} is {@code operands.get(i)}
     */
    public record Epilogue(Operator.Pointwise pointwise, List<View> operands) {}

    public View input(int index) {
        return inputs.get(index);
    }

    /** The first output. */
    public Buffer output() {
        return outputs.getFirst();
    }

    /** The inputs, and then the epilogue's operands. */
    public List<View> listReads() {
        if (epilogue == null) {
            return inputs;
        }
        List<View> reads = new ArrayList<>(inputs);
        reads.addAll(epilogue.operands);
        return reads;
    }

    public Node withOperator(Operator replacement) {
        return new Node(replacement, inputs, outputs, epilogue);
    }

    /** The multiply-adds of the plain algorithm; 0 for an operator that is no product. */
    public long countMultiplyAdds() {
        return switch (operator) {
            case Operator.Linear _, Operator.BatchProduct _ -> (long) output().elementCount() * input(0).size(-1);
            case Operator.Convolution _, Operator.Winograd _ ->
                (long) output().elementCount() * (input(1).elementCount() / input(1).size(0));
            case Operator.Attention _ -> ((long) output().elementCount() + input(0).elementCount()) * input(1).size(2);
            default -> 0;
        };
    }
}
