package dev.tenon.io;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import java.util.Arrays;

/** Puts the elements of a Fortran-ordered array into row-major order. */
final class ColumnMajor {
    private final int[] dims;
    private final int[] strides;
    private final int[] index;
    private int position;

    private ColumnMajor(long[] shape) {
        dims = Arrays.stream(shape)
                .filter(dim -> dim != 1)
                .mapToInt(Math::toIntExact)
                .toArray();
        strides = new int[dims.length];
        index = new int[dims.length];
        for (int axis = 0; axis < dims.length; axis++) {
            strides[axis] = axis == 0 ? 1 : strides[axis - 1] * dims[axis - 1];
        }
    }

    /** Takes a tensor of the right shape whose elements are still in the file's order. */
    static Tensor reorder(Tensor stored) {
        if (stored.rank() < 2 || stored.size() == 0) {
            return stored;
        }
        ColumnMajor walk = new ColumnMajor(stored.shape());
        return stored.dtype() == DType.STRING ? walk.strings(stored) : walk.numbers(stored);
    }

    private Tensor numbers(Tensor stored) {
        int size = stored.size();
        int lanes = stored.dtype().valuesPerElement();
        Object source = Tensors.data(stored);
        Storage target = Input.allocate(stored.dtype(), size);
        for (int i = 0; i < size; i++) {
            System.arraycopy(source, next() * lanes, target.array(), i * lanes, lanes);
        }
        return Tensors.adopt(stored.dtype(), stored.shape(), target);
    }

    private Tensor strings(Tensor stored) {
        byte[] source = (byte[]) Tensors.data(stored);
        int[] starts = Tensors.offsets(stored);
        byte[] target = new byte[source.length];
        int[] offsets = new int[starts.length];
        for (int i = 0; i < stored.size(); i++) {
            int from = next();
            int length = starts[from + 1] - starts[from];
            System.arraycopy(source, starts[from], target, offsets[i], length);
            offsets[i + 1] = offsets[i] + length;
        }
        return Tensors.adoptStrings(stored.shape(), target, offsets);
    }

    /** Where the next element in row-major order is stored. */
    private int next() {
        int current = position;
        for (int axis = dims.length - 1; axis >= 0; axis--) {
            position += strides[axis];
            if (++index[axis] < dims[axis]) {
                break;
            }
            position -= strides[axis] * dims[axis];
            index[axis] = 0;
        }
        return current;
    }
}
