package dev.tenon.spark;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.support.Shapes;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DecimalType;

/** Copies one column of rows whose cells have equal lengths, and no nulls, into a tensor. */
final class TensorBuilder {
    private final InputColumn column;
    private final List<Long> lengths;
    private final Object values;
    private int filled;

    private TensorBuilder(InputColumn column, List<Long> lengths, int size) {
        this.column = column;
        this.lengths = lengths;
        DType dtype = column.port().dtype();
        this.values = switch (dtype) {
            case FLOAT32 -> new float[size];
            case BOOL -> new boolean[size];
            case STRING -> new byte[size][];
            default -> dtype.isInteger() ? new long[size] : new double[size];
        };
    }

    static Tensor build(InputColumn column, List<InternalRow> rows) {
        int cells = column.batched() ? rows.size() : 1;
        List<Long> lengths = column.lengths(rows.get(0));
        long[] shape = column.tensorShape(cells, lengths);
        TensorBuilder builder = new TensorBuilder(column, lengths, Shapes.size(shape));
        for (int i = 0; i < cells; i++) {
            builder.add(rows.get(i), column.index(), 0);
        }
        return builder.finish(shape);
    }

    private void add(SpecializedGetters parent, int index, int level) {
        if (level == column.depth()) {
            addElement(parent, index);
            return;
        }
        ArrayData items = column.items(parent, index, level);
        int length = items.numElements();
        if (length != lengths.get(level)) {
            throw column.createMismatchError(
                    "has a row with arrays of both " + lengths.get(level) + " and " + length + " items");
        }
        for (int i = 0; i < length; i++) {
            add(items, i, level + 1);
        }
    }

    private void addElement(SpecializedGetters parent, int index) {
        switch (column.element()) {
            case BYTE -> addInteger(parent.getByte(index));
            case SHORT -> addInteger(parent.getShort(index));
            case INTEGER -> addInteger(parent.getInt(index));
            case LONG -> addInteger(parent.getLong(index));
            case FLOAT -> addReal(parent.getFloat(index));
            case DOUBLE, VECTOR -> addReal(parent.getDouble(index));
            case DECIMAL -> {
                DecimalType type = (DecimalType) column.elementType();
                addReal(parent.getDecimal(index, type.precision(), type.scale()).toDouble());
            }
            case BOOLEAN -> ((boolean[]) values)[filled++] = parent.getBoolean(index);
            case TEXT ->
                ((byte[][]) values)[filled++] = parent.getUTF8String(index).getBytes();
            case BINARY -> ((byte[][]) values)[filled++] = parent.getBinary(index);
        }
    }

    private void addInteger(long value) {
        if (values instanceof long[] longs) {
            longs[filled++] = value;
        } else {
            addReal((double) value);
        }
    }

    private void addReal(double value) {
        if (values instanceof float[] floats) {
            floats[filled++] = (float) value;
        } else {
            ((double[]) values)[filled++] = value;
        }
    }

    private Tensor finish(long[] shape) {
        return switch (values) {
            case float[] floats -> Tensor.wrap(floats, shape);
            case long[] longs -> narrowed(Tensor.wrap(longs, shape));
            case double[] doubles -> narrowed(Tensor.wrap(doubles, shape));
            case boolean[] booleans -> Tensor.wrap(booleans, shape);
            default -> Tensor.ofBytes((byte[][]) values, shape);
        };
    }

    private Tensor narrowed(Tensor wide) {
        try {
            return wide.cast(column.port().dtype());
        } catch (IllegalArgumentException e) {
            throw column.createMismatchError("has a value that is out of range: " + e.getMessage());
        }
    }
}
