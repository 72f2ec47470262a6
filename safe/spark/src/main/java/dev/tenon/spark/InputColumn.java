package dev.tenon.spark;

import dev.tenon.support.Names;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.ml.linalg.VectorUDT;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/**
 * A column that feeds an input.
 *
 * @param index the column's index in a row
 * @param depth how deeply its arrays nest; a vector counts as one level
 * @param batched whether a cell is one row of the input, as opposed to all of it
 */
record InputColumn(
        Port port, StructField field, int index, int depth, Element element, DataType elementType, boolean batched)
        implements Serializable {

    /** @throws IllegalArgumentException if no value of the column's type could feed the input */
    static InputColumn of(Port port, boolean batched, StructField field, int index) {
        DataType type = field.dataType();
        int depth = 0;
        for (; type instanceof ArrayType array; depth++) {
            type = array.elementType();
        }
        Element element = Element.of(type);
        if (element != null && element.feeds(port.dtype())) {
            int levels = element == Element.VECTOR ? depth + 1 : depth;
            InputColumn input = new InputColumn(port, field, index, levels, element, type, batched);
            if (input.nestingFits()) {
                return input;
            }
        }
        throw createMismatchError(port, field, "is " + field.dataType().simpleString());
    }

    /** A cell nests as the input does, or is flat and can be reshaped in only one way. */
    private boolean nestingFits() {
        List<Long> expected = cellShape();
        return depth == expected.size()
                || (depth == 0 && expected.stream().allMatch(size -> size == 1 || size < 0))
                || (depth == 1 && expected.stream().filter(size -> size < 0).count() <= 1);
    }

    private List<Long> cellShape() {
        return port.shape().subList(batched ? 1 : 0, port.shape().size());
    }

    /** Whether two rows may be unable to share a batch because of this column. */
    boolean varies() {
        return depth > 0 || !batched;
    }

    /** The whole cell, with value equality. */
    Object value(InternalRow row) {
        Object cell = row.get(index, field.dataType());
        return cell instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : cell;
    }

    /** The array or vector at {@code position} in {@code parent}, which lies {@code level} arrays deep in a cell. */
    ArrayData items(SpecializedGetters parent, int position, int level) {
        if (elementType instanceof VectorUDT vector && level == depth - 1) {
            return UnsafeArrayData.fromPrimitiveArray(
                    vector.deserialize(parent.get(position, vector.sqlType())).toArray());
        }
        return parent.getArray(position);
    }

    /** The lengths of a cell's arrays, from the outermost in. */
    List<Long> lengths(InternalRow row) {
        List<Long> lengths = new ArrayList<>(depth);
        SpecializedGetters parent = row;
        for (int level = 0; level < depth && !lengths.contains(0L); level++) {
            ArrayData items = items(parent, level == 0 ? index : 0, level);
            lengths.add((long) items.numElements());
            parent = items;
        }
        // Below an empty array there is nothing to measure.
        lengths.addAll(Collections.nCopies(depth - lengths.size(), 0L));
        return lengths;
    }

    /** The shape of the tensor that holds this many cells of these lengths. */
    long[] tensorShape(int cells, List<Long> lengths) {
        List<Long> shape = new ArrayList<>(depth == cellShape().size() ? lengths : reshaped(lengths));
        if (batched) {
            shape.add(0, (long) cells);
        }
        return shape.stream().mapToLong(Long::longValue).toArray();
    }

    private List<Long> reshaped(List<Long> lengths) {
        long values = lengths.isEmpty() ? 1 : lengths.get(0);
        long known = cellShape().stream().filter(size -> size >= 0).reduce(1L, (a, b) -> a * b);
        boolean open = cellShape().contains(-1L);
        if (open ? (known == 0 || values % known != 0) : values != known) {
            throw createMismatchError("has a row of " + values + " values");
        }
        return cellShape().stream()
                .map(size -> size < 0 ? values / known : size)
                .toList();
    }

    /** Whether the cell is null, or has a null in an array. */
    boolean hasNull(InternalRow row) {
        return hasNull(row, index, field.dataType());
    }

    private static boolean hasNull(SpecializedGetters parent, int position, DataType type) {
        if (parent.isNullAt(position)) {
            return true;
        }
        if (type instanceof ArrayType array) {
            ArrayData items = parent.getArray(position);
            for (int i = 0; i < items.numElements(); i++) {
                if (hasNull(items, i, array.elementType())) {
                    return true;
                }
            }
        }
        return false;
    }

    IllegalArgumentException createMismatchError(String problem) {
        return createMismatchError(port, field, problem);
    }

    private static IllegalArgumentException createMismatchError(Port port, StructField field, String problem) {
        return new IllegalArgumentException("Input " + Names.quote(port.name()) + " takes " + port.describe()
                + ", but column " + Names.quote(field.name()) + " " + problem);
    }
}
