package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.internal.TensorAccess;
import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * A dense, row-major array of numbers or byte strings, with value equality.
 *
 * <p>A tensor is immutable, lives on the Java heap and is owned by the garbage collector: there is nothing to close,
 * and any number of threads may share one. It holds at most as many values as a Java array, in at most 64 dimensions.
 *
 * <p>Reading never loses information: a reader takes the dtypes that fit its Java type, and throws
 * {@link IllegalStateException} for the rest. {@link #cast} converts.
 */
public final class Tensor implements Serializable {
    @Serial
    private static final long serialVersionUID = 1L;

    final transient DType dtype;
    final transient long[] shape;
    final transient Storage storage;

    static {
        TensorAccess.register(new TensorStorage());
    }

    Tensor(DType dtype, long[] shape, Storage storage) {
        this.dtype = dtype;
        this.shape = shape;
        this.storage = storage;
    }

    /** Copies {@code data} into a one-dimensional {@code float32} tensor. */
    public static @NotNull Tensor of(float @NotNull [] data) {
        return wrap(requireNonNull(data, "data").clone());
    }

    /** Copies {@code data} into a {@code float32} tensor of the given shape. */
    public static @NotNull Tensor of(float @NotNull [] data, long @NotNull ... shape) {
        return wrap(requireNonNull(data, "data").clone(), shape);
    }

    /** Takes over {@code data} as a one-dimensional tensor. The caller must not write to it again. */
    public static @NotNull Tensor wrap(float @NotNull [] data) {
        return new Tensor(DType.FLOAT32, new long[] {requireNonNull(data, "data").length}, new Storage.Floats(data));
    }

    /** Takes over {@code data} without a copy. The caller must not write to it again. */
    public static @NotNull Tensor wrap(float @NotNull [] data, long @NotNull ... shape) {
        return new Tensor(
                DType.FLOAT32, Shapes.fitting(shape, requireNonNull(data, "data").length), new Storage.Floats(data));
    }

    /** A {@code float32} tensor of rank 0. */
    public static @NotNull Tensor scalar(float value) {
        return new Tensor(DType.FLOAT32, Shapes.SCALAR, new Storage.Floats(new float[] {value}));
    }

    /** Copies {@code data} into a one-dimensional {@code float64} tensor. */
    public static @NotNull Tensor of(double @NotNull [] data) {
        return wrap(requireNonNull(data, "data").clone());
    }

    /** Copies {@code data} into a {@code float64} tensor of the given shape. */
    public static @NotNull Tensor of(double @NotNull [] data, long @NotNull ... shape) {
        return wrap(requireNonNull(data, "data").clone(), shape);
    }

    /** Takes over {@code data} as a one-dimensional tensor. The caller must not write to it again. */
    public static @NotNull Tensor wrap(double @NotNull [] data) {
        return new Tensor(DType.FLOAT64, new long[] {requireNonNull(data, "data").length}, new Storage.Doubles(data));
    }

    /** Takes over {@code data} without a copy. The caller must not write to it again. */
    public static @NotNull Tensor wrap(double @NotNull [] data, long @NotNull ... shape) {
        return new Tensor(
                DType.FLOAT64, Shapes.fitting(shape, requireNonNull(data, "data").length), new Storage.Doubles(data));
    }

    /** A {@code float64} tensor of rank 0. */
    public static @NotNull Tensor scalar(double value) {
        return new Tensor(DType.FLOAT64, Shapes.SCALAR, new Storage.Doubles(new double[] {value}));
    }

    /** Copies {@code data} into a one-dimensional {@code int64} tensor. */
    public static @NotNull Tensor of(long @NotNull [] data) {
        return wrap(requireNonNull(data, "data").clone());
    }

    /** Copies {@code data} into a {@code int64} tensor of the given shape. */
    public static @NotNull Tensor of(long @NotNull [] data, long @NotNull ... shape) {
        return wrap(requireNonNull(data, "data").clone(), shape);
    }

    /** Takes over {@code data} as a one-dimensional tensor. The caller must not write to it again. */
    public static @NotNull Tensor wrap(long @NotNull [] data) {
        return new Tensor(DType.INT64, new long[] {requireNonNull(data, "data").length}, new Storage.Longs(data));
    }

    /** Takes over {@code data} without a copy. The caller must not write to it again. */
    public static @NotNull Tensor wrap(long @NotNull [] data, long @NotNull ... shape) {
        return new Tensor(
                DType.INT64, Shapes.fitting(shape, requireNonNull(data, "data").length), new Storage.Longs(data));
    }

    /** A {@code int64} tensor of rank 0. */
    public static @NotNull Tensor scalar(long value) {
        return new Tensor(DType.INT64, Shapes.SCALAR, new Storage.Longs(new long[] {value}));
    }

    /** Copies {@code data} into a one-dimensional {@code int32} tensor. */
    public static @NotNull Tensor of(int @NotNull [] data) {
        return wrap(requireNonNull(data, "data").clone());
    }

    /** Copies {@code data} into a {@code int32} tensor of the given shape. */
    public static @NotNull Tensor of(int @NotNull [] data, long @NotNull ... shape) {
        return wrap(requireNonNull(data, "data").clone(), shape);
    }

    /** Takes over {@code data} as a one-dimensional tensor. The caller must not write to it again. */
    public static @NotNull Tensor wrap(int @NotNull [] data) {
        return new Tensor(DType.INT32, new long[] {requireNonNull(data, "data").length}, new Storage.Ints(data));
    }

    /** Takes over {@code data} without a copy. The caller must not write to it again. */
    public static @NotNull Tensor wrap(int @NotNull [] data, long @NotNull ... shape) {
        return new Tensor(
                DType.INT32, Shapes.fitting(shape, requireNonNull(data, "data").length), new Storage.Ints(data));
    }

    /** A {@code int32} tensor of rank 0. */
    public static @NotNull Tensor scalar(int value) {
        return new Tensor(DType.INT32, Shapes.SCALAR, new Storage.Ints(new int[] {value}));
    }

    /** Copies {@code data} into a one-dimensional {@code int16} tensor. */
    public static @NotNull Tensor of(short @NotNull [] data) {
        return wrap(requireNonNull(data, "data").clone());
    }

    /** Copies {@code data} into a {@code int16} tensor of the given shape. */
    public static @NotNull Tensor of(short @NotNull [] data, long @NotNull ... shape) {
        return wrap(requireNonNull(data, "data").clone(), shape);
    }

    /** Takes over {@code data} as a one-dimensional tensor. The caller must not write to it again. */
    public static @NotNull Tensor wrap(short @NotNull [] data) {
        return new Tensor(DType.INT16, new long[] {requireNonNull(data, "data").length}, new Storage.Shorts(data));
    }

    /** Takes over {@code data} without a copy. The caller must not write to it again. */
    public static @NotNull Tensor wrap(short @NotNull [] data, long @NotNull ... shape) {
        return new Tensor(
                DType.INT16, Shapes.fitting(shape, requireNonNull(data, "data").length), new Storage.Shorts(data));
    }

    /** A {@code int16} tensor of rank 0. */
    public static @NotNull Tensor scalar(short value) {
        return new Tensor(DType.INT16, Shapes.SCALAR, new Storage.Shorts(new short[] {value}));
    }

    /** Copies {@code data} into a one-dimensional {@code int8} tensor. */
    public static @NotNull Tensor of(byte @NotNull [] data) {
        return wrap(requireNonNull(data, "data").clone());
    }

    /** Copies {@code data} into a {@code int8} tensor of the given shape. */
    public static @NotNull Tensor of(byte @NotNull [] data, long @NotNull ... shape) {
        return wrap(requireNonNull(data, "data").clone(), shape);
    }

    /** Takes over {@code data} as a one-dimensional tensor. The caller must not write to it again. */
    public static @NotNull Tensor wrap(byte @NotNull [] data) {
        return new Tensor(DType.INT8, new long[] {requireNonNull(data, "data").length}, new Storage.Bytes(data));
    }

    /** Takes over {@code data} without a copy. The caller must not write to it again. */
    public static @NotNull Tensor wrap(byte @NotNull [] data, long @NotNull ... shape) {
        return new Tensor(
                DType.INT8, Shapes.fitting(shape, requireNonNull(data, "data").length), new Storage.Bytes(data));
    }

    /** A {@code int8} tensor of rank 0. */
    public static @NotNull Tensor scalar(byte value) {
        return new Tensor(DType.INT8, Shapes.SCALAR, new Storage.Bytes(new byte[] {value}));
    }

    /** Copies {@code data} into a one-dimensional {@code bool} tensor. */
    public static @NotNull Tensor of(boolean @NotNull [] data) {
        return wrap(requireNonNull(data, "data").clone());
    }

    /** Copies {@code data} into a {@code bool} tensor of the given shape. */
    public static @NotNull Tensor of(boolean @NotNull [] data, long @NotNull ... shape) {
        return wrap(requireNonNull(data, "data").clone(), shape);
    }

    /** Takes over {@code data} as a one-dimensional tensor. The caller must not write to it again. */
    public static @NotNull Tensor wrap(boolean @NotNull [] data) {
        return new Tensor(DType.BOOL, new long[] {requireNonNull(data, "data").length}, new Storage.Booleans(data));
    }

    /** Takes over {@code data} without a copy. The caller must not write to it again. */
    public static @NotNull Tensor wrap(boolean @NotNull [] data, long @NotNull ... shape) {
        return new Tensor(
                DType.BOOL, Shapes.fitting(shape, requireNonNull(data, "data").length), new Storage.Booleans(data));
    }

    /** A {@code bool} tensor of rank 0. */
    public static @NotNull Tensor scalar(boolean value) {
        return new Tensor(DType.BOOL, Shapes.SCALAR, new Storage.Booleans(new boolean[] {value}));
    }

    /** A one-dimensional string tensor, encoded as UTF-8. */
    public static @NotNull Tensor of(@NotNull String @NotNull [] data) {
        return of(data, requireNonNull(data, "data").length);
    }

    /** A string tensor of the given shape, encoded as UTF-8. */
    public static @NotNull Tensor of(@NotNull String @NotNull [] data, long @NotNull ... shape) {
        return ByteStrings.encode(data, Shapes.fitting(shape, requireNonNull(data, "data").length));
    }

    /** A string tensor of rank 0, encoded as UTF-8. */
    public static @NotNull Tensor scalar(@NotNull String value) {
        return ByteStrings.encode(new String[] {value}, Shapes.SCALAR);
    }

    /** A one-dimensional string tensor of arbitrary bytes, such as serialized records or images. */
    public static @NotNull Tensor ofBytes(byte @NotNull [] @NotNull [] data) {
        return ofBytes(data, requireNonNull(data, "data").length);
    }

    /** A string tensor of arbitrary bytes, of the given shape. */
    public static @NotNull Tensor ofBytes(byte @NotNull [] @NotNull [] data, long @NotNull ... shape) {
        return ByteStrings.join(data, Shapes.fitting(shape, requireNonNull(data, "data").length));
    }

    /** Copies real and imaginary pairs into a {@code complex64} tensor. */
    public static @NotNull Tensor ofComplex(float @NotNull [] pairs, long @NotNull ... shape) {
        return new Tensor(
                DType.COMPLEX64,
                Shapes.fittingPairs(shape, requireNonNull(pairs, "pairs").length),
                new Storage.Floats(pairs.clone()));
    }

    /** Copies real and imaginary pairs into a {@code complex128} tensor. */
    public static @NotNull Tensor ofComplex(double @NotNull [] pairs, long @NotNull ... shape) {
        return new Tensor(
                DType.COMPLEX128,
                Shapes.fittingPairs(shape, requireNonNull(pairs, "pairs").length),
                new Storage.Doubles(pairs.clone()));
    }

    /** Copies rows of equal length into a matrix. */
    public static @NotNull Tensor of(float @NotNull [] @NotNull [] rows) {
        return ofNested(rows);
    }

    /** Copies rows of equal length into a matrix. */
    public static @NotNull Tensor of(double @NotNull [] @NotNull [] rows) {
        return ofNested(rows);
    }

    /** Copies rows of equal length into a matrix. */
    public static @NotNull Tensor of(long @NotNull [] @NotNull [] rows) {
        return ofNested(rows);
    }

    /** Copies rows of equal length into a matrix. */
    public static @NotNull Tensor of(int @NotNull [] @NotNull [] rows) {
        return ofNested(rows);
    }

    /** Copies rows of equal length into a matrix. */
    public static @NotNull Tensor of(@NotNull String @NotNull [] @NotNull [] rows) {
        return ofNested(rows);
    }

    /** Copies a rectangular array of primitives or strings, of any depth, such as a {@code float[][][]}. */
    public static @NotNull Tensor ofNested(@NotNull Object array) {
        return NestedArrays.flatten(requireNonNull(array, "array"));
    }

    /** Copies the remaining elements of {@code data}, whose position stays where it is. */
    public static @NotNull Tensor of(@NotNull FloatBuffer data, long @NotNull ... shape) {
        float[] copy = new float[requireNonNull(data, "data").remaining()];
        data.get(data.position(), copy);
        return wrap(copy, shape);
    }

    /** Copies the remaining elements of {@code data}, whose position stays where it is. */
    public static @NotNull Tensor of(@NotNull DoubleBuffer data, long @NotNull ... shape) {
        double[] copy = new double[requireNonNull(data, "data").remaining()];
        data.get(data.position(), copy);
        return wrap(copy, shape);
    }

    /** Copies the remaining elements of {@code data}, whose position stays where it is. */
    public static @NotNull Tensor of(@NotNull LongBuffer data, long @NotNull ... shape) {
        long[] copy = new long[requireNonNull(data, "data").remaining()];
        data.get(data.position(), copy);
        return wrap(copy, shape);
    }

    /** Copies the remaining elements of {@code data}, whose position stays where it is. */
    public static @NotNull Tensor of(@NotNull IntBuffer data, long @NotNull ... shape) {
        int[] copy = new int[requireNonNull(data, "data").remaining()];
        data.get(data.position(), copy);
        return wrap(copy, shape);
    }

    /** Copies the remaining bytes of {@code data}, read in the buffer's byte order. Its position stays where it is. */
    public static @NotNull Tensor of(@NotNull DType dtype, @NotNull ByteBuffer data, long @NotNull ... shape) {
        return Elements.fromBytes(
                requireNonNull(dtype, "dtype"),
                requireNonNull(data, "data"),
                requireNonNull(shape, "shape").clone());
    }

    /** A tensor of zeros, or of empty strings. */
    public static @NotNull Tensor zeros(@NotNull DType dtype, long @NotNull ... shape) {
        long[] copy = requireNonNull(shape, "shape").clone();
        return new Tensor(dtype, copy, TensorStorage.createZeros(requireNonNull(dtype, "dtype"), Shapes.size(copy)));
    }

    /** Joins tensors along their first axis. Their dtypes and other dimensions must agree. */
    public static @NotNull Tensor concat(@NotNull List<@NotNull Tensor> parts) {
        return Rows.concat(requireNonNull(parts, "parts"));
    }

    /** The type of the elements. */
    public @NotNull DType dtype() {
        return dtype;
    }

    /** A copy of the dimensions; empty for a scalar. */
    public long @NotNull [] shape() {
        return shape.clone();
    }

    /** The number of dimensions. */
    public int rank() {
        return shape.length;
    }

    /** The length of one axis. A negative axis counts from the last. */
    public long dim(int axis) {
        if (axis < -shape.length || axis >= shape.length) {
            throw new IllegalArgumentException("Shape " + Arrays.toString(shape) + " has no axis " + axis);
        }
        return shape[axis < 0 ? axis + shape.length : axis];
    }

    /** The number of elements. */
    public int size() {
        return storage instanceof Storage.Strings strings
                ? strings.offsets().length - 1
                : storage.length() / dtype.valuesPerElement();
    }

    /** The same elements in another shape, without a copy. */
    public @NotNull Tensor reshape(long @NotNull ... shape) {
        return new Tensor(dtype, Shapes.fitting(shape, size()), storage);
    }

    /** A copy of the rows from {@code start} up to, but not including, {@code end} along the first axis. */
    public @NotNull Tensor slice(long start, long end) {
        return Rows.slice(this, start, end);
    }

    /**
     * Converts between real numeric dtypes and {@code bool}. Floats round to the nearest value, or towards zero when
     * they become integers.
     *
     * @throws IllegalArgumentException if a value is outside the range of an integer target
     */
    public @NotNull Tensor cast(@NotNull DType target) {
        return Casts.cast(this, requireNonNull(target, "target"));
    }

    /** The same bits as another dtype of the same Java array type, such as {@code int8} as {@code uint8}. */
    public @NotNull Tensor reinterpret(@NotNull DType target) {
        return Casts.reinterpret(this, requireNonNull(target, "target"));
    }

    /** One element of a {@code float32}, {@code float16} or {@code bfloat16} tensor. */
    public float getFloat(long @NotNull ... index) {
        return (float) Casts.doubleAt(this, Elements.locate(this, DType.FLOAT32, index));
    }

    /** One element of a real floating-point tensor. */
    public double getDouble(long @NotNull ... index) {
        return Casts.doubleAt(this, Elements.locate(this, DType.FLOAT64, index));
    }

    /** One element of an integer tensor; {@code uint64} comes as its bits. */
    public long getLong(long @NotNull ... index) {
        return Casts.longAt(this, Elements.locate(this, DType.INT64, index));
    }

    /** One element of an integer tensor of up to 32 bits; {@code uint32} comes as its bits. */
    public int getInt(long @NotNull ... index) {
        return (int) Casts.longAt(this, Elements.locate(this, DType.INT32, index));
    }

    /** One element of a {@code bool} tensor. */
    public boolean getBoolean(long @NotNull ... index) {
        return Casts.longAt(this, Elements.locate(this, DType.BOOL, index)) != 0;
    }

    /** One element of a string tensor, which must be UTF-8. */
    public @NotNull String getString(long @NotNull ... index) {
        return ByteStrings.text(this, Elements.locate(this, DType.STRING, index));
    }

    /** A copy of the bytes of one element of a string tensor. */
    public byte @NotNull [] getBytes(long @NotNull ... index) {
        return ByteStrings.bytes(this, Elements.locate(this, DType.STRING, index));
    }

    /** Copies out {@code float32}, {@code float16} or {@code bfloat16} values, or {@code complex64} as real and imaginary pairs. */
    public float @NotNull [] toFloatArray() {
        return (float[]) Elements.copyAs(this, DType.FLOAT32);
    }

    /** Writes what {@link #toFloatArray} gives into {@code target}, from {@code offset} on. */
    public void copyTo(float @NotNull [] target, int offset) {
        Elements.copyInto(this, DType.FLOAT32, target, offset);
    }

    /** Copies out the values of any floating-point dtype; complex ones come as real and imaginary pairs. */
    public double @NotNull [] toDoubleArray() {
        return (double[]) Elements.copyAs(this, DType.FLOAT64);
    }

    /** Writes what {@link #toDoubleArray} gives into {@code target}, from {@code offset} on. */
    public void copyTo(double @NotNull [] target, int offset) {
        Elements.copyInto(this, DType.FLOAT64, target, offset);
    }

    /** Copies out the values of any integer dtype; {@code uint64} comes as its bits. */
    public long @NotNull [] toLongArray() {
        return (long[]) Elements.copyAs(this, DType.INT64);
    }

    /** Writes what {@link #toLongArray} gives into {@code target}, from {@code offset} on. */
    public void copyTo(long @NotNull [] target, int offset) {
        Elements.copyInto(this, DType.INT64, target, offset);
    }

    /** Copies out integers of up to 32 bits; {@code uint32} comes as its bits. */
    public int @NotNull [] toIntArray() {
        return (int[]) Elements.copyAs(this, DType.INT32);
    }

    /** Writes what {@link #toIntArray} gives into {@code target}, from {@code offset} on. */
    public void copyTo(int @NotNull [] target, int offset) {
        Elements.copyInto(this, DType.INT32, target, offset);
    }

    /** Copies out integers of up to 16 bits; {@code uint16} comes as its bits. */
    public short @NotNull [] toShortArray() {
        return (short[]) Elements.copyAs(this, DType.INT16);
    }

    /** Writes what {@link #toShortArray} gives into {@code target}, from {@code offset} on. */
    public void copyTo(short @NotNull [] target, int offset) {
        Elements.copyInto(this, DType.INT16, target, offset);
    }

    /** Copies out {@code int8} values, or the bits of {@code uint8} ones. */
    public byte @NotNull [] toByteArray() {
        return (byte[]) Elements.copyAs(this, DType.INT8);
    }

    /** Writes what {@link #toByteArray} gives into {@code target}, from {@code offset} on. */
    public void copyTo(byte @NotNull [] target, int offset) {
        Elements.copyInto(this, DType.INT8, target, offset);
    }

    /** Copies out {@code bool} values. */
    public boolean @NotNull [] toBooleanArray() {
        return (boolean[]) Elements.copyAs(this, DType.BOOL);
    }

    /** Writes what {@link #toBooleanArray} gives into {@code target}, from {@code offset} on. */
    public void copyTo(boolean @NotNull [] target, int offset) {
        Elements.copyInto(this, DType.BOOL, target, offset);
    }

    /** Decodes every element of a string tensor, which must be UTF-8. */
    public @NotNull String @NotNull [] toStringArray() {
        String[] texts = new String[Elements.readable(this, DType.STRING).size()];
        Arrays.setAll(texts, i -> ByteStrings.text(this, i));
        return texts;
    }

    /** Copies out the bytes of every element of a string tensor. */
    public byte @NotNull [] @NotNull [] toByteArrays() {
        byte[][] strings = new byte[Elements.readable(this, DType.STRING).size()][];
        Arrays.setAll(strings, i -> ByteStrings.bytes(this, i));
        return strings;
    }

    /** A little-endian copy of the elements of any numeric or {@code bool} tensor. */
    public @NotNull ByteBuffer toByteBuffer() {
        return Elements.toBytes(this, ByteOrder.LITTLE_ENDIAN);
    }

    /** A read-only view of what {@link #toFloatArray} gives; without a copy for {@code float32}. */
    public @NotNull FloatBuffer asFloatBuffer() {
        return FloatBuffer.wrap((float[]) Elements.viewAs(this, DType.FLOAT32)).asReadOnlyBuffer();
    }

    /** A read-only view of what {@link #toDoubleArray} gives; without a copy for {@code float64}. */
    public @NotNull DoubleBuffer asDoubleBuffer() {
        return DoubleBuffer.wrap((double[]) Elements.viewAs(this, DType.FLOAT64))
                .asReadOnlyBuffer();
    }

    /** A read-only view of what {@link #toLongArray} gives; without a copy for {@code int64}. */
    public @NotNull LongBuffer asLongBuffer() {
        return LongBuffer.wrap((long[]) Elements.viewAs(this, DType.INT64)).asReadOnlyBuffer();
    }

    /** A read-only view of what {@link #toIntArray} gives; without a copy for {@code int32}. */
    public @NotNull IntBuffer asIntBuffer() {
        return IntBuffer.wrap((int[]) Elements.viewAs(this, DType.INT32)).asReadOnlyBuffer();
    }

    /** Tensors are equal if dtype, shape and elements are. NaN equals NaN, and 0.0 differs from -0.0. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tensor that
                && dtype == that.dtype
                && Arrays.equals(shape, that.shape)
                && Arrays.equals(getOffsets(), that.getOffsets())
                && Objects.deepEquals(storage.array(), that.storage.array());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {dtype.toString(), shape, getOffsets(), storage.array()});
    }

    /** The dtype, the shape and the first few elements. */
    @Override
    public @NotNull String toString() {
        return Elements.describe(this);
    }

    /** The dtype and shape for a message, such as {@code float32[4, 1]}. */
    String describeType() {
        return dtype + Arrays.toString(shape);
    }

    private int @Nullable [] getOffsets() {
        return storage instanceof Storage.Strings strings ? strings.offsets() : null;
    }

    @Serial
    private Object writeReplace() {
        return new SerializedTensor(dtype, shape, storage.array(), getOffsets());
    }

    @Serial
    private void readObject(ObjectInputStream stream) throws InvalidObjectException {
        throw new InvalidObjectException("A tensor is read through its serialized form");
    }
}
