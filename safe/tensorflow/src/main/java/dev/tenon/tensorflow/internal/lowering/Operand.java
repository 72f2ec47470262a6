package dev.tenon.tensorflow.internal.lowering;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.Value;
import org.jetbrains.annotations.Nullable;

/** One output of a node, while a graph is interpreted. */
sealed interface Operand {
    DType dtype();

    int[] shape();

    Value toValue(GraphBuilder graph);

    /** A value that each call computes, or a large weight. */
    record Symbolic(Value value) implements Operand {
        @Override
        public DType dtype() {
            return value.dtype();
        }

        @Override
        public int[] shape() {
            return value.shape();
        }

        @Override
        public Value toValue(GraphBuilder graph) {
            return value;
        }
    }

    /**
     * A tensor that is known when the plan is prepared.
     *
     * @param key identifies a constant of the model; null for a tensor that depends on the shapes
     */
    record Known(Tensor tensor, @Nullable Object key) implements Operand {
        @Override
        public DType dtype() {
            return tensor.dtype();
        }

        @Override
        public int[] shape() {
            return Shapes.toInts(tensor.shape());
        }

        @Override
        public Value toValue(GraphBuilder graph) {
            if (tensor.dtype() == DType.FLOAT32 && tensor.rank() == 0) {
                return Value.of(tensor.getDouble());
            }
            return key == null
                    ? graph.addLiteral(tensor)
                    : Value.of(graph.weights().store(key, () -> tensor));
        }
    }
}
