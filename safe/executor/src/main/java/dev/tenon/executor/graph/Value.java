package dev.tenon.executor.graph;

import dev.tenon.DType;
import dev.tenon.executor.expression.Operation;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * A tensor while a {@link GraphBuilder} describes a call. Its elements never change. It gets memory only once a node
 * needs them, so that chains of elementwise operations become one node.
 */
public final class Value {
    private final DType dtype;
    final int[] shape;
    final @Nullable Definition definition;

    /** Null until the value is materialized. */
    @Nullable
    View view;

    /** How a value was computed, for those that a later operation may absorb. */
    sealed interface Definition {}

    record Scalar(float value) implements Definition {}

    record Mapped(Operation operation, List<Value> arguments) implements Definition {}

    @SuppressWarnings("ArrayRecordComponent") // never compared or changed
    record Permuted(Value source, int[] order) implements Definition {}

    @SuppressWarnings("ArrayRecordComponent") // never compared or changed
    record Padded(Value source, int[] before, float fill) implements Definition {}

    record Product(Value left, Value right) implements Definition {}

    /** Along the last axis. */
    record Softmax(Value source) implements Definition {}

    Value(View view, @Nullable Definition definition) {
        dtype = view.dtype();
        shape = view.shape();
        this.view = view;
        this.definition = definition;
    }

    Value(int[] shape, Definition definition) {
        Shapes.countElements(shape);
        dtype = DType.FLOAT32;
        this.shape = shape;
        this.definition = definition;
    }

    /** A value whose elements are those of {@code view}. */
    public static Value of(View view) {
        return new Value(view, null);
    }

    /** A float32 tensor of rank 0. */
    public static Value of(double scalar) {
        UnsupportedGraphException.require(!Double.isNaN(scalar), "a scalar other than NaN");
        return new Value(new int[0], new Scalar((float) scalar));
    }

    public DType dtype() {
        return dtype;
    }

    public int rank() {
        return shape.length;
    }

    public int[] shape() {
        return shape.clone();
    }

    /** A negative {@code axis} counts from the end. */
    public int size(int axis) {
        return shape[Shapes.normalizeAxis(axis, shape.length)];
    }

    public int elementCount() {
        return Shapes.countElements(shape);
    }

    /** Whether this is a view of a weight. */
    public boolean isWeight() {
        return view != null && view.buffer().isWeight();
    }

    /** Whether an elementwise node can compute this value instead of reading it. */
    boolean isInlinable() {
        return view == null
                && (definition instanceof Mapped
                        || (definition instanceof Permuted(Value source, int[] _) && source.isInlinable()));
    }
}
