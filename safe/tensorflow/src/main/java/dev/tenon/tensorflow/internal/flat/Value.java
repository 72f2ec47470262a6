package dev.tenon.tensorflow.internal.flat;

import dev.tenon.Tensor;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;

/** One output of a node, with what rewrites need to recognise a pattern. */
public record Value(Node node, int index) {
    public DataType dtype() {
        return node.types().get(index);
    }

    public Shape shape() {
        return node.shapes[index];
    }

    /** Bounds on a float32 constant; for any other value, bounds that say nothing. */
    public Magnitudes magnitudes() {
        if (index != 0) {
            return Magnitudes.UNKNOWN;
        }
        if (node.magnitudes == null) {
            node.magnitudes = Magnitudes.of(this);
        }
        return node.magnitudes;
    }

    /** Records a shape that holds whenever the node succeeds. Signatures share nodes, so it must follow from the node alone. */
    public Value shaped(Shape shape) {
        node.shapes[index] = shape().merge(shape);
        return this;
    }

    public boolean isConstant() {
        return node.isConstant();
    }

    /** Whether this is the first output of one of these ops, which waits for nothing but its inputs. */
    public boolean is(String... ops) {
        return index == 0 && node.controls().isEmpty() && Arrays.asList(ops).contains(node.op());
    }

    public boolean isSum() {
        return is("AddV2", "Add");
    }

    public Value input(int position) {
        return node.inputs().get(position);
    }

    public List<Value> inputs() {
        return node.inputs();
    }

    /** The input of a binary op that is made by one of {@code ops}. */
    public @Nullable Value operand(String... ops) {
        return inputs().stream().filter(input -> input.is(ops)).findFirst().orElse(null);
    }

    /** The input of a binary op other than {@code one}, or null if {@code one} isn't an input. */
    public @Nullable Value otherThan(Value one) {
        return input(0).equals(one) ? input(1) : input(1).equals(one) ? input(0) : null;
    }

    /** An empty value if the node has no such attribute. */
    public AttrValue attr(String name) {
        return node.attrs().getOrDefault(name, AttrValue.getDefaultInstance());
    }

    public String text(String attr) {
        return attr(attr).getS().toStringUtf8();
    }

    /** The elements of a small integer constant. */
    public long @Nullable [] ints() {
        return node.leaf() instanceof Leaf.Small small && small.tensor().dtype().isInteger()
                ? small.tensor().toLongArray()
                : null;
    }

    public boolean hasInts(long... expected) {
        return Arrays.equals(ints(), expected);
    }

    /** The value of a floating-point constant of rank 0, or NaN. */
    public double scalar() {
        Tensor tensor = node.leaf() instanceof Leaf.Small small ? small.tensor() : null;
        return tensor != null && tensor.rank() == 0 && tensor.dtype().isFloatingPoint()
                ? tensor.getDouble()
                : Double.NaN;
    }
}
