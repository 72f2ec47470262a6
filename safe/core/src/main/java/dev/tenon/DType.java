package dev.tenon;

import java.util.Locale;
import org.jetbrains.annotations.NotNull;

/** The type of a tensor's elements. */
public enum DType {
    BOOL(1),
    INT8(1),
    INT16(2),
    INT32(4),
    INT64(8),
    UINT8(1),
    UINT16(2),
    UINT32(4),
    UINT64(8),
    FLOAT16(2),
    BFLOAT16(2),
    FLOAT32(4),
    FLOAT64(8),
    COMPLEX64(8),
    COMPLEX128(16),
    /** Byte strings of any length; text is UTF-8. */
    STRING(0);

    private final int byteSize;

    DType(int byteSize) {
        this.byteSize = byteSize;
    }

    /** The bytes in one element, or 0 for {@link #STRING}. */
    public int byteSize() {
        return byteSize;
    }

    /** Whether this is a signed or unsigned integer type. */
    public boolean isInteger() {
        return this == INT8 || this == INT16 || this == INT32 || this == INT64 || isUnsigned();
    }

    /** Whether this is an unsigned integer type. */
    public boolean isUnsigned() {
        return this == UINT8 || this == UINT16 || this == UINT32 || this == UINT64;
    }

    /** Whether this is a real floating-point type. */
    public boolean isFloatingPoint() {
        return this == FLOAT16 || this == BFLOAT16 || this == FLOAT32 || this == FLOAT64;
    }

    /** Whether this is a complex type. */
    public boolean isComplex() {
        return this == COMPLEX64 || this == COMPLEX128;
    }

    /** The numbers in one element: 2 for a complex type, otherwise 1. */
    public int valuesPerElement() {
        return isComplex() ? 2 : 1;
    }

    /** The name that Python uses, such as {@code float32}. */
    @Override
    public @NotNull String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
