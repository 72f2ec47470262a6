package dev.tenon.executor.memory;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Unchecked access to native memory by address. The caller keeps the memory mapped. */
public final class Memory {
    /** The alignment of every buffer: a cache line, which is also the widest vector. */
    public static final int ALIGNMENT = 64;

    @SuppressWarnings("restricted")
    private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private Memory() {}

    public static long alignUp(long value, long alignment) {
        return Math.ceilDiv(value, alignment) * alignment;
    }

    public static float getFloat(long address) {
        return ALL.get(ValueLayout.JAVA_FLOAT_UNALIGNED, address);
    }

    public static void setFloat(long address, float value) {
        ALL.set(ValueLayout.JAVA_FLOAT_UNALIGNED, address, value);
    }

    /** Reads an element of bool or of an integer type that {@link #isInteger} accepts. */
    public static long getInteger(DType dtype, long address) {
        return switch (dtype) {
            case INT64 -> ALL.get(ValueLayout.JAVA_LONG_UNALIGNED, address);
            case INT32 -> ALL.get(ValueLayout.JAVA_INT_UNALIGNED, address);
            default -> Byte.toUnsignedLong(ALL.get(ValueLayout.JAVA_BYTE, address));
        };
    }

    /** Whether {@link #getInteger} reads {@code dtype}. */
    public static boolean isInteger(DType dtype) {
        return dtype == DType.INT64 || dtype == DType.INT32 || dtype == DType.UINT8 || dtype == DType.BOOL;
    }

    public static MemorySegment slice(long address, long byteCount) {
        return ALL.asSlice(address, byteCount);
    }

    public static void copy(long source, long target, long byteCount) {
        MemorySegment.copy(ALL, source, ALL, target, byteCount);
    }

    public static void clear(long address, long byteCount) {
        slice(address, byteCount).fill((byte) 0);
    }

    public static void read(long address, float[] target) {
        MemorySegment.copy(ALL, ValueLayout.JAVA_FLOAT_UNALIGNED, address, target, 0, target.length);
    }

    public static void write(float[] source, long address) {
        MemorySegment.copy(source, 0, ALL, ValueLayout.JAVA_FLOAT_UNALIGNED, address, source.length);
    }

    public static void write(byte[] source, long address) {
        MemorySegment.copy(source, 0, ALL, ValueLayout.JAVA_BYTE, address, source.length);
    }

    /** Copies the elements of a tensor whose dtype is floating-point or one that {@link #isInteger} accepts. */
    public static void write(Tensor source, long address) {
        Object array = Tensors.data(source);
        if (array instanceof boolean[] values) {
            for (int i = 0; i < values.length; i++) {
                ALL.set(ValueLayout.JAVA_BOOLEAN, address + i, values[i]);
            }
        } else {
            MemorySegment.copy(array, 0, ALL, getLayout(source.dtype()), address, (int) source.size());
        }
    }

    /** The inverse of {@link #write(Tensor, long)}. The tensor takes over {@code shape}. */
    public static Tensor read(long address, DType dtype, long[] shape, int elementCount) {
        Storage storage = Tensors.allocate(dtype, elementCount);
        if (storage.array() instanceof boolean[] values) {
            for (int i = 0; i < elementCount; i++) {
                values[i] = ALL.get(ValueLayout.JAVA_BYTE, address + i) != 0;
            }
        } else {
            MemorySegment.copy(ALL, getLayout(dtype), address, storage.array(), 0, elementCount);
        }
        return Tensors.adopt(dtype, shape, storage);
    }

    private static ValueLayout getLayout(DType dtype) {
        return switch (dtype) {
            case FLOAT32 -> ValueLayout.JAVA_FLOAT_UNALIGNED;
            case FLOAT64 -> ValueLayout.JAVA_DOUBLE_UNALIGNED;
            case FLOAT16, BFLOAT16 -> ValueLayout.JAVA_SHORT_UNALIGNED;
            case INT64 -> ValueLayout.JAVA_LONG_UNALIGNED;
            case INT32 -> ValueLayout.JAVA_INT_UNALIGNED;
            case UINT8 -> ValueLayout.JAVA_BYTE;
            default -> throw new IllegalArgumentException("the executor has no dtype " + dtype);
        };
    }
}
