package dev.tenon.executor.step;

import dev.tenon.Tensor;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.memory.Memory;
import java.util.function.Function;

/** Copies a tensor from the heap to the arena. */
final class LoadStep extends Step {
    private final Function<Frame, Tensor> source;

    LoadStep(Node node, Function<Frame, Tensor> source) {
        super(node);
        this.source = source;
    }

    @Override
    public void run(Frame frame) {
        Memory.write(source.apply(frame), frame.locate(node.output()));
    }

    @Override
    public long estimateHeapBytes() {
        return super.estimateHeapBytes()
                + (node.operator() instanceof Operator.Literal ? node.output().byteCount() : 0);
    }
}
