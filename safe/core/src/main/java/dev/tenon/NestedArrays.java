package dev.tenon;

import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Map;
import org.jetbrains.annotations.Nullable;

/** Flattens a Java array of arrays, checking that it is rectangular. */
final class NestedArrays {
    private static final Map<Class<?>, DType> DTYPES = Map.of(
            float.class, DType.FLOAT32,
            double.class, DType.FLOAT64,
            long.class, DType.INT64,
            int.class, DType.INT32,
            short.class, DType.INT16,
            byte.class, DType.INT8,
            boolean.class, DType.BOOL,
            String.class, DType.STRING);

    private final long[] shape;
    private final int[] index;
    private final Object flat;
    private int filled;

    private NestedArrays(long[] shape, Object flat) {
        this.shape = shape;
        this.index = new int[shape.length];
        this.flat = flat;
    }

    static Tensor flatten(Object array) {
        Class<?> element = array.getClass();
        int rank = 0;
        for (; element.isArray(); rank++) {
            element = element.getComponentType();
        }
        DType dtype = DTYPES.get(element);
        if (dtype == null || rank == 0) {
            throw new IllegalArgumentException("Expected an array of numbers, booleans or strings, but got "
                    + array.getClass().getSimpleName());
        }
        long[] shape = shapeOfFirstRows(array, rank);
        int size = Shapes.size(shape);
        Object flat = dtype == DType.STRING
                ? new String[size]
                : TensorStorage.createZeros(dtype, size).array();
        new NestedArrays(shape, flat).copy(array, 0);
        return flat instanceof String[] texts
                ? ByteStrings.encode(texts, shape)
                : new Tensor(dtype, shape, Storage.wrap(flat));
    }

    private static long[] shapeOfFirstRows(Object array, int rank) {
        long[] shape = new long[rank];
        Object row = array;
        for (int axis = 0; axis < rank && row != null; axis++) {
            shape[axis] = Array.getLength(row);
            row = shape[axis] > 0 ? Array.get(row, 0) : null;
        }
        return shape;
    }

    private void copy(@Nullable Object row, int axis) {
        if (row == null) {
            throw new IllegalArgumentException("Row " + position(axis) + " is null");
        }
        int length = Array.getLength(row);
        if (length != shape[axis]) {
            throw new IllegalArgumentException(
                    "Row " + position(axis) + " has " + length + " elements, but the first has " + shape[axis]);
        }
        if (axis == shape.length - 1) {
            System.arraycopy(row, 0, flat, filled, length);
            filled += length;
            return;
        }
        for (index[axis] = 0; index[axis] < length; index[axis]++) {
            copy(((Object[]) row)[index[axis]], axis + 1);
        }
    }

    private String position(int axis) {
        return Arrays.toString(Arrays.copyOf(index, axis));
    }
}
