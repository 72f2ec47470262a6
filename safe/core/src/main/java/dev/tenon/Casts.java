package dev.tenon;

import dev.tenon.storage.Storage;

/** Converts numbers from one dtype to another. */
final class Casts {
    private static final double TWO_TO_63 = 0x1p63;

    private Casts() {}

    static Tensor cast(Tensor tensor, DType target) {
        if (tensor.dtype == target) {
            return tensor;
        }
        if (!isReal(tensor.dtype) || !isReal(target)) {
            throw new IllegalArgumentException("Cannot cast " + tensor.dtype + " to " + target);
        }
        return new Tensor(target, tensor.shape, convert(tensor, target));
    }

    static Tensor reinterpret(Tensor tensor, DType target) {
        if (tensor.dtype.byteSize() != target.byteSize() || !TensorStorage.isStorageOf(target, tensor.storage)) {
            throw new IllegalArgumentException("Cannot reinterpret " + tensor.dtype + " as " + target);
        }
        return new Tensor(target, tensor.shape, tensor.storage);
    }

    private static boolean isReal(DType dtype) {
        return dtype != DType.STRING && !dtype.isComplex();
    }

    /** Every value of the tensor's array, in a new array for {@code target}. */
    static Storage convert(Tensor tensor, DType target) {
        int length = tensor.storage.length();
        Storage result = TensorStorage.createZeros(target, length);
        for (int i = 0; i < length; i++) {
            switch (result) {
                case Storage.Floats(float[] values) -> values[i] = (float) doubleAt(tensor, i);
                case Storage.Doubles(double[] values) -> values[i] = doubleAt(tensor, i);
                case Storage.Longs(long[] values) -> values[i] = integerAt(tensor, i, target);
                case Storage.Ints(int[] values) -> values[i] = (int) integerAt(tensor, i, target);
                case Storage.Shorts(short[] values) -> values[i] = shortAt(tensor, i, target);
                case Storage.Bytes(byte[] values) -> values[i] = (byte) integerAt(tensor, i, target);
                case Storage.Booleans(boolean[] values) -> values[i] = doubleAt(tensor, i) != 0;
                case Storage.Strings _ -> throw new AssertionError(target);
            }
        }
        return result;
    }

    private static short shortAt(Tensor tensor, int i, DType target) {
        return switch (target) {
            case FLOAT16 -> Float.floatToFloat16((float) doubleAt(tensor, i));
            case BFLOAT16 -> {
                // Rounds to the nearest value, ties to even.
                int bits = Float.floatToIntBits((float) doubleAt(tensor, i));
                yield (short) ((bits + 0x7fff + (bits >>> 16 & 1)) >>> 16);
            }
            default -> (short) integerAt(tensor, i, target);
        };
    }

    private static long integerAt(Tensor tensor, int i, DType target) {
        long bits;
        boolean negative;
        boolean fits = true;
        if (tensor.dtype.isFloatingPoint()) {
            double value = doubleAt(tensor, i);
            fits = value >= -TWO_TO_63 && value < 2 * TWO_TO_63;
            bits = value < TWO_TO_63 ? (long) value : (long) (value - TWO_TO_63) | Long.MIN_VALUE;
            negative = value <= -1;
        } else {
            bits = longAt(tensor, i);
            negative = bits < 0 && tensor.dtype != DType.UINT64;
        }
        int spare = Long.SIZE - Byte.SIZE * target.byteSize();
        fits &= target.isUnsigned()
                ? !negative && bits << spare >>> spare == bits
                : negative == (bits < 0) && bits << spare >> spare == bits;
        if (!fits) {
            Object value = tensor.dtype.isFloatingPoint()
                    ? Double.toString(doubleAt(tensor, i))
                    : negative ? Long.toString(bits) : Long.toUnsignedString(bits);
            throw new IllegalArgumentException("Element " + i + " is " + value + ", which " + target + " can't hold");
        }
        return bits;
    }

    static long longAt(Tensor tensor, int i) {
        boolean unsigned = tensor.dtype.isUnsigned();
        return switch (tensor.storage) {
            case Storage.Longs(long[] values) -> values[i];
            case Storage.Ints(int[] values) -> unsigned ? Integer.toUnsignedLong(values[i]) : values[i];
            case Storage.Shorts(short[] values) -> unsigned ? Short.toUnsignedLong(values[i]) : values[i];
            case Storage.Bytes(byte[] values) -> unsigned ? Byte.toUnsignedLong(values[i]) : values[i];
            case Storage.Booleans(boolean[] values) -> values[i] ? 1 : 0;
            default -> throw new AssertionError(tensor.dtype);
        };
    }

    static double doubleAt(Tensor tensor, int i) {
        return switch (tensor.storage) {
            case Storage.Floats(float[] values) -> values[i];
            case Storage.Doubles(double[] values) -> values[i];
            case Storage.Shorts(short[] bits) when tensor.dtype == DType.FLOAT16 -> Float.float16ToFloat(bits[i]);
            case Storage.Shorts(short[] bits)
            when tensor.dtype == DType.BFLOAT16 -> Float.intBitsToFloat(bits[i] << 16);
            case Storage.Longs(long[] bits) when tensor.dtype == DType.UINT64 -> unsignedToDouble(bits[i]);
            default -> (double) longAt(tensor, i);
        };
    }

    /** Halving keeps the lowest bit, so that the result rounds as the whole number would. */
    private static double unsignedToDouble(long bits) {
        return bits >= 0 ? (double) bits : 2 * (double) (bits >>> 1 | (bits & 1));
    }
}
