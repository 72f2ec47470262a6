package dev.tenon.tensorflow.internal.flat;

import dev.tenon.TensorSpec;
import dev.tenon.tensorflow.internal.TensorProtos;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.TensorShapeProto;

/** What is known of a tensor's shape before a run. A dimension of -1 varies. Immutable. */
public final class Shape {
    public static final Shape UNKNOWN = new Shape(null);

    private final long @Nullable [] dims;

    private Shape(long @Nullable [] dims) {
        this.dims = dims;
    }

    public static Shape of(long... dims) {
        return new Shape(Arrays.stream(dims).map(dim -> Math.max(dim, -1)).toArray());
    }

    public static Shape orUnknown(long @Nullable [] dims) {
        return dims == null ? UNKNOWN : of(dims);
    }

    public static Shape of(TensorShapeProto proto) {
        return proto.getUnknownRank() ? UNKNOWN : of(TensorProtos.dims(proto));
    }

    public static Shape of(TensorSpec spec) {
        List<Long> dims = spec.shape();
        return dims == null
                ? UNKNOWN
                : of(dims.stream().mapToLong(Long::longValue).toArray());
    }

    /** The rank, or -1 if it is unknown. */
    public int rank() {
        return dims == null ? -1 : dims.length;
    }

    /** A negative axis counts from the last. An axis that doesn't exist gives -1. */
    public long dim(int axis) {
        int index = axis < 0 ? axis + rank() : axis;
        return dims == null || index < 0 || index >= dims.length ? -1 : dims[index];
    }

    /** A copy; empty if the rank is unknown. */
    public long[] dims() {
        return dims == null ? new long[0] : dims.clone();
    }

    /** The axes from {@code from} up to {@code to} of a shape of known rank. */
    public Shape range(int from, int to) {
        return new Shape(Arrays.copyOfRange(dims(), from, to));
    }

    public Shape append(long... more) {
        if (dims == null) {
            return UNKNOWN;
        }
        long[] all = Arrays.copyOf(dims, dims.length + more.length);
        System.arraycopy(more, 0, all, dims.length, more.length);
        return new Shape(all);
    }

    /** How many dimensions vary; more than any rank if the rank is unknown. */
    public long varying() {
        return dims == null
                ? Integer.MAX_VALUE
                : Arrays.stream(dims).filter(dim -> dim < 0).count();
    }

    /** The number of elements, or -1 if it varies. */
    public long size() {
        return varying() == 0 ? knownSize() : -1;
    }

    /** The product of the known dimensions, saturating. */
    public long knownSize() {
        return (long)
                Arrays.stream(dims()).filter(dim -> dim >= 0).asDoubleStream().reduce(1, (a, b) -> a * b);
    }

    /** Whether a reshape to these dimensions, with -1 for the one that varies, has only one meaning. */
    public boolean isReshapeTarget() {
        return varying() <= 1 && knownSize() > 0;
    }

    /** What either of two descriptions of the same tensor knows. */
    public Shape merge(Shape other) {
        if (dims == null || other.rank() != rank()) {
            return dims == null ? other : this;
        }
        long[] merged = dims();
        Arrays.setAll(merged, axis -> Math.max(merged[axis], other.dim(axis)));
        return new Shape(merged);
    }

    public @Nullable List<Long> toList() {
        return dims == null ? null : Arrays.stream(dims).boxed().toList();
    }

    public TensorShapeProto toProto() {
        return dims == null ? TensorShapeProto.newBuilder().setUnknownRank(true).build() : TensorProtos.shape(dims);
    }

    /** Equal descriptions: dimensions that vary may still differ at run time. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape that && Arrays.equals(dims, that.dims);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(dims);
    }

    @Override
    public String toString() {
        return Arrays.toString(dims);
    }
}
