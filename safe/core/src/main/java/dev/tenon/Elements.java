package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.StringJoiner;

/** Reads a tensor's elements as the Java type that a caller asks for, where nothing is lost by that. */
final class Elements {
    private static final int SHOWN_ELEMENTS = 6;
    private static final int SHOWN_BYTES = 24;

    private Elements() {}

    static Tensor readable(Tensor tensor, DType as) {
        DType dtype = tensor.dtype;
        boolean sameFamily = as.isInteger()
                ? dtype.isInteger()
                : as.isFloatingPoint() ? dtype.isFloatingPoint() || dtype.isComplex() : dtype == as;
        if (!sameFamily || dtype.byteSize() / dtype.valuesPerElement() > as.byteSize()) {
            throw new IllegalStateException("Cannot read " + tensor.describeType() + " as " + as
                    + "; use the reader for " + dtype + ", or convert with cast");
        }
        return tensor;
    }

    /** The elements in the array type of {@code as}: the tensor's own array where it has that type. */
    static Object viewAs(Tensor tensor, DType as) {
        return getStorageAs(tensor, as).array();
    }

    private static Storage getStorageAs(Tensor tensor, DType as) {
        readable(tensor, as);
        return TensorStorage.isStorageOf(as, tensor.storage) ? tensor.storage : Casts.convert(tensor, as);
    }

    static Object copyAs(Tensor tensor, DType as) {
        Storage view = getStorageAs(tensor, as);
        return (view.array() == tensor.storage.array() ? view.copyOfRange(0, view.length()) : view).array();
    }

    static void copyInto(Tensor tensor, DType as, Object target, int offset) {
        Storage view = getStorageAs(tensor, as);
        int length = view.length();
        int room = Array.getLength(requireNonNull(target, "target"));
        if (offset < 0 || length > room - offset) {
            throw new IllegalArgumentException(
                    length + " values don't fit into an array of " + room + " from offset " + offset);
        }
        System.arraycopy(view.array(), 0, target, offset, length);
    }

    /** The row-major position of one element. */
    static int locate(Tensor tensor, DType as, long[] index) {
        long[] shape = readable(tensor, as).shape;
        if (tensor.dtype.isComplex()) {
            throw new IllegalStateException("Read complex values as pairs, with toFloatArray or toDoubleArray");
        }
        boolean inside = requireNonNull(index, "index").length == shape.length;
        long position = 0;
        for (int axis = 0; inside && axis < shape.length; axis++) {
            inside = index[axis] >= 0 && index[axis] < shape[axis];
            position = position * shape[axis] + index[axis];
        }
        if (!inside) {
            throw new IllegalArgumentException(
                    "Index " + Arrays.toString(index) + " is not in " + tensor.describeType());
        }
        return (int) position;
    }

    static Tensor fromBytes(DType dtype, ByteBuffer bytes, long[] shape) {
        if (dtype == DType.STRING) {
            throw new IllegalArgumentException("Strings have no fixed size; use Tensor.ofBytes");
        }
        int size = Shapes.size(shape);
        long needed = (long) size * dtype.byteSize();
        if (needed != bytes.remaining()) {
            throw new IllegalArgumentException(
                    dtype + Arrays.toString(shape) + " needs " + needed + " bytes, but got " + bytes.remaining());
        }
        Storage storage = TensorStorage.createZeros(dtype, size);
        storage.read(bytes, 0, storage.length());
        return new Tensor(dtype, shape, storage);
    }

    static ByteBuffer toBytes(Tensor tensor, ByteOrder order) {
        if (tensor.dtype == DType.STRING) {
            throw new IllegalStateException("Strings have no fixed size; use toByteArrays");
        }
        int length = Shapes.arrayLength((long) tensor.size() * tensor.dtype.byteSize(), "bytes");
        ByteBuffer bytes = ByteBuffer.allocate(length).order(order);
        tensor.storage.write(0, tensor.storage.length(), bytes);
        return bytes;
    }

    static String describe(Tensor tensor) {
        StringJoiner text = new StringJoiner(", ", tensor.describeType() + " {", "}");
        for (int i = 0; i < Math.min(tensor.size(), SHOWN_ELEMENTS); i++) {
            text.add(describe(tensor, i));
        }
        return (tensor.size() > SHOWN_ELEMENTS ? text.add("...") : text).toString();
    }

    private static String describe(Tensor tensor, int i) {
        return switch (tensor.dtype) {
            case STRING -> ByteStrings.preview(tensor, i, SHOWN_BYTES);
            case COMPLEX64, COMPLEX128 ->
                "(" + Array.get(tensor.storage.array(), 2 * i) + ", " + Array.get(tensor.storage.array(), 2 * i + 1)
                        + ")";
            case FLOAT16, BFLOAT16 -> Float.toString((float) Casts.doubleAt(tensor, i));
            case UINT8, UINT16, UINT32, UINT64 -> Long.toUnsignedString(Casts.longAt(tensor, i));
            default -> String.valueOf(Array.get(tensor.storage.array(), i));
        };
    }
}
