package dev.tenon.executor.step;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.WeightStore;

/** A node that is ready to run. Immutable: all that a call changes is in its {@link Frame}. */
public abstract class Step {
    final Node node;

    Step(Node node) {
        this.node = node;
    }

    /** Generates the node's kernels and packs its weights, unless an earlier plan has. */
    public static Step create(Node node, WeightStore weights) {
        return switch (node.operator()) {
            case Operator.Input(int index) -> new LoadStep(node, frame -> frame.getInput(index));
            case Operator.Literal literal -> new LoadStep(node, _ -> literal.value());
            case Operator.Copy copy -> new CopyStep(node, copy);
            case Operator.Pointwise pointwise -> new PointwiseStep(node, pointwise);
            case Operator.Linear linear -> LinearStep.create(node, linear, weights);
            case Operator.Convolution convolution -> WindowStep.ofConvolution(node, convolution, weights);
            case Operator.Winograd winograd -> new WinogradStep(node, winograd, weights);
            case Operator.Pool pool -> WindowStep.ofPool(node, pool);
            case Operator.Normalize normalize -> new NormalizeStep(node, normalize);
            case Operator.Softmax _ -> new SoftmaxStep(node);
            case Operator.RowSum _ -> new RowSumStep(node);
            case Operator.WeightedSum sum -> new WeightedSumStep(node, sum);
            case Operator.BatchProduct _ -> new BatchProductStep(node);
            case Operator.Attention attention -> new AttentionStep(node, attention);
            case Operator.Gather _ -> new GatherStep(node);
            case Operator.Convert convert -> new ConvertStep(node, convert);
            case Operator.Foreign foreign -> new ForeignStep(node, foreign);
        };
    }

    public abstract void run(Frame frame);

    /** Marks the rows that this step reads in order to compute those that later steps have marked. */
    public void propagateDemand(RowDemand demand) {
        node.listReads().forEach(demand::require);
    }

    /** The scratch memory that each thread needs. */
    public long getScratchBytes() {
        return 0;
    }

    /** The scratch memory that the threads share. */
    public long getSharedBytes() {
        return 0;
    }

    /** An estimate of the heap that this step retains. */
    public long estimateHeapBytes() {
        return 1024;
    }

    @Override
    public String toString() {
        return node.operator().getClass().getSimpleName() + node.inputs();
    }
}
