package dev.tenon.tensorflow.internal.flat;

import dev.tenon.Tensor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.tensorflow.proto.DataType;

/**
 * Bounds on the absolute values of a float32 constant's elements.
 *
 * @param smallest at most the smallest that is not zero; infinite if all are zero
 * @param largest at least the largest; NaN if an element may be NaN
 */
public record Magnitudes(double smallest, double largest) {
    static final Magnitudes UNKNOWN = new Magnitudes(0, Double.NaN);

    private static final int SIGN_MASK = 0x7fffffff;

    /** Whether no element is NaN or infinite. */
    public boolean isFinite() {
        return largest <= Float.MAX_VALUE;
    }

    /** Whether every element is zero or a normal float: finite, and not flushed to zero. */
    public boolean isNormal() {
        return isFinite() && smallest >= Float.MIN_NORMAL;
    }

    /** The bounds on an elementwise product. */
    public Magnitudes times(Magnitudes other) {
        return new Magnitudes(smallest * other.smallest, largest * other.largest);
    }

    /** Scans a leaf, and follows the ops with which rewrites derive one constant from others. */
    static Magnitudes of(Value value) {
        if (value.dtype() != DataType.DT_FLOAT || !value.isConstant()) {
            return UNKNOWN;
        }
        return switch (value.node().leaf()) {
            case Leaf.Small(Tensor tensor) -> scan(MemorySegment.ofArray(tensor.toFloatArray()));
            case Leaf.Weight weight -> scan(weight.segment());
            case null, default -> derive(value);
        };
    }

    private static Magnitudes derive(Value value) {
        return switch (value.node().op()) {
            case "Reshape", "Transpose", "BroadcastTo", "Neg" -> value.input(0).magnitudes();
            case "Mul" -> value.input(0).magnitudes().times(value.input(1).magnitudes());
            case "AddV2" ->
                new Magnitudes(
                        0, value.input(0).magnitudes().largest + value.input(1).magnitudes().largest);
            default -> UNKNOWN;
        };
    }

    /** Without its sign, a float's bits have the order of its magnitude, with NaN last. */
    private static Magnitudes scan(MemorySegment floats) {
        int smallestMinusOne = SIGN_MASK;
        int largest = 0;
        for (long i = 0, count = floats.byteSize() / Float.BYTES; i < count; i++) {
            int bits = floats.getAtIndex(ValueLayout.JAVA_INT_UNALIGNED, i) & SIGN_MASK;
            smallestMinusOne = Math.min(smallestMinusOne, (bits - 1) & SIGN_MASK);
            largest = Math.max(largest, bits);
        }
        return new Magnitudes(
                largest == 0 ? Double.POSITIVE_INFINITY : Float.intBitsToFloat(smallestMinusOne + 1),
                Float.intBitsToFloat(largest));
    }
}
