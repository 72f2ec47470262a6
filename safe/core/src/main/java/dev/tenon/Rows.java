package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import java.util.Arrays;
import java.util.List;

/** Joins and splits tensors along their first axis. */
final class Rows {
    private Rows() {}

    static Tensor slice(Tensor tensor, long start, long end) {
        long rows = tensor.dim(0);
        if (start < 0 || start > end || end > rows) {
            throw new IllegalArgumentException("Rows " + start + " to " + end + " are not in " + tensor.describeType());
        }
        long[] shape = tensor.shape.clone();
        shape[0] = end - start;
        long rowSize = rows == 0 ? 0 : tensor.size() / rows * tensor.dtype.valuesPerElement();
        return new Tensor(
                tensor.dtype, shape, tensor.storage.copyOfRange((int) (start * rowSize), (int) (end * rowSize)));
    }

    static Tensor concat(List<Tensor> parts) {
        long[] shape = joinedShape(parts);
        int size = Shapes.size(shape);
        DType dtype = parts.get(0).dtype;
        Storage joined = dtype == DType.STRING
                ? new Storage.Strings(new byte[totalLength(parts)], new int[size + 1])
                : TensorStorage.createZeros(dtype, size);
        int filled = 0;
        int elements = 0;
        for (Tensor part : parts) {
            if (joined instanceof Storage.Strings(byte[] _, int[] offsets)
                    && part.storage instanceof Storage.Strings(byte[] _, int[] own)) {
                for (int i = 1; i < own.length; i++) {
                    offsets[++elements] = filled + own[i];
                }
            }
            int length = part.storage.length();
            System.arraycopy(part.storage.array(), 0, joined.array(), filled, length);
            filled += length;
        }
        return new Tensor(dtype, shape, joined);
    }

    private static int totalLength(List<Tensor> parts) {
        return Shapes.arrayLength(
                parts.stream().mapToLong(part -> part.storage.length()).sum(), "bytes of strings");
    }

    private static long[] joinedShape(List<Tensor> parts) {
        if (parts.isEmpty()) {
            throw new IllegalArgumentException("There are no tensors to join");
        }
        Tensor first = requireNonNull(parts.get(0), "part");
        long rows = 0;
        for (Tensor part : parts) {
            rows = Math.addExact(rows, requireNonNull(part, "part").dim(0));
            if (part.dtype != first.dtype
                    || !Arrays.equals(part.shape, 1, part.shape.length, first.shape, 1, first.shape.length)) {
                throw new IllegalArgumentException("Cannot join " + first.describeType() + " and " + part.describeType()
                        + " along the first axis");
            }
        }
        long[] shape = first.shape.clone();
        shape[0] = rows;
        return shape;
    }
}
