package dev.tenon.storage;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The Java array behind a tensor. Unsigned and 16-bit float values are held as their bits, and complex ones as real and
 * imaginary pairs, so an array's memory is laid out exactly as the runtimes lay out a tensor. Once a tensor has adopted
 * it, nothing may write to it.
 */
@SuppressWarnings("ArrayRecordComponent") // tensors compare the arrays, never the records
public sealed interface Storage {
    /** Owns {@code array}. */
    record Booleans(boolean[] array) implements Storage {}

    /** Owns {@code array}. */
    record Bytes(byte[] array) implements Storage {}

    /** Owns {@code array}. */
    record Shorts(short[] array) implements Storage {}

    /** Owns {@code array}. */
    record Ints(int[] array) implements Storage {}

    /** Owns {@code array}. */
    record Longs(long[] array) implements Storage {}

    /** Owns {@code array}. */
    record Floats(float[] array) implements Storage {}

    /** Owns {@code array}. */
    record Doubles(double[] array) implements Storage {}

    /** Byte strings, back to back: element {@code i} is from {@code offsets[i]} up to {@code offsets[i + 1]}. */
    record Strings(byte[] array, int[] offsets) implements Storage {}

    /** Wraps a primitive array that came through JNI or Java serialization. */
    static Storage wrap(Object array) {
        return switch (array) {
            case double[] values -> new Doubles(values);
            case float[] values -> new Floats(values);
            case long[] values -> new Longs(values);
            case int[] values -> new Ints(values);
            case short[] values -> new Shorts(values);
            case byte[] values -> new Bytes(values);
            case boolean[] values -> new Booleans(values);
            default ->
                throw new IllegalArgumentException(
                        "array is a " + array.getClass().getSimpleName());
        };
    }

    /** The primitive array, for JNI and {@link System#arraycopy}. */
    Object array();

    /** The length of {@link #array}. */
    default int length() {
        return Array.getLength(array());
    }

    /** A copy of the values or, for strings, of the elements from {@code start} up to {@code end}. */
    default Storage copyOfRange(int start, int end) {
        return switch (this) {
            case Booleans(boolean[] values) -> new Booleans(Arrays.copyOfRange(values, start, end));
            case Bytes(byte[] values) -> new Bytes(Arrays.copyOfRange(values, start, end));
            case Shorts(short[] values) -> new Shorts(Arrays.copyOfRange(values, start, end));
            case Ints(int[] values) -> new Ints(Arrays.copyOfRange(values, start, end));
            case Longs(long[] values) -> new Longs(Arrays.copyOfRange(values, start, end));
            case Floats(float[] values) -> new Floats(Arrays.copyOfRange(values, start, end));
            case Doubles(double[] values) -> new Doubles(Arrays.copyOfRange(values, start, end));
            case Strings(byte[] bytes, int[] offsets) -> {
                int[] shifted = new int[end - start + 1];
                Arrays.setAll(shifted, i -> offsets[start + i] - offsets[start]);
                yield new Strings(Arrays.copyOfRange(bytes, offsets[start], offsets[end]), shifted);
            }
        };
    }

    /** Fills {@code count} values from the buffer's position on, in its byte order. The position is unchanged. */
    default void read(ByteBuffer source, int offset, int count) {
        switch (this) {
            case Shorts(short[] values) -> source.asShortBuffer().get(values, offset, count);
            case Ints(int[] values) -> source.asIntBuffer().get(values, offset, count);
            case Longs(long[] values) -> source.asLongBuffer().get(values, offset, count);
            case Floats(float[] values) -> source.asFloatBuffer().get(values, offset, count);
            case Doubles(double[] values) -> source.asDoubleBuffer().get(values, offset, count);
            case Bytes _, Strings _ -> source.get(source.position(), (byte[]) array(), offset, count);
            case Booleans(boolean[] values) -> {
                for (int i = 0; i < count; i++) {
                    values[offset + i] = source.get(source.position() + i) != 0;
                }
            }
        }
    }

    /** Writes {@code count} values from the buffer's position on, in its byte order. The position is unchanged. */
    default void write(int offset, int count, ByteBuffer target) {
        switch (this) {
            case Shorts(short[] values) -> target.asShortBuffer().put(values, offset, count);
            case Ints(int[] values) -> target.asIntBuffer().put(values, offset, count);
            case Longs(long[] values) -> target.asLongBuffer().put(values, offset, count);
            case Floats(float[] values) -> target.asFloatBuffer().put(values, offset, count);
            case Doubles(double[] values) -> target.asDoubleBuffer().put(values, offset, count);
            case Bytes _, Strings _ -> target.put(target.position(), (byte[]) array(), offset, count);
            case Booleans(boolean[] values) -> {
                for (int i = 0; i < count; i++) {
                    target.put(target.position() + i, (byte) (values[offset + i] ? 1 : 0));
                }
            }
        }
    }
}
