package dev.tenon.spark;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Names;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.IntFunction;
import org.apache.spark.ml.linalg.VectorUDT;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.types.UTF8String;
import scala.collection.immutable.ArraySeq;

/** A new column that holds the rows of an output. */
record OutputColumn(Port port, String column, Form form) implements Serializable {
    private static final VectorUDT VECTOR_TYPE = new VectorUDT();

    /** What a cell is. */
    enum Form {
        /** A value or nested arrays, with strings as text. */
        PLAIN,
        /** All of the row's numbers as one ML vector. */
        VECTOR,
        /** Like {@link #PLAIN}, with strings as bytes. */
        BINARY
    }

    /** @throws IllegalArgumentException if Spark has no such type for the output */
    StructField field() {
        DType dtype = port.dtype();
        if (dtype.isComplex()
                || (form == Form.VECTOR && dtype == DType.STRING)
                || (form == Form.BINARY && dtype != DType.STRING)) {
            throw new IllegalArgumentException("Output " + Names.quote(port.name()) + " is " + port.describe()
                    + ", which column " + Names.quote(column) + " cannot hold");
        }
        DataType type = elementType();
        for (int level = 0; level < depth(); level++) {
            type = DataTypes.createArrayType(type, false);
        }
        return DataTypes.createStructField(column, form == Form.VECTOR ? VECTOR_TYPE : type, true);
    }

    /** Spark has no unsigned types, so those take the next wider one. */
    private DataType elementType() {
        return switch (port.dtype()) {
            case BOOL -> DataTypes.BooleanType;
            case INT8 -> DataTypes.ByteType;
            case INT16, UINT8 -> DataTypes.ShortType;
            case INT32, UINT16 -> DataTypes.IntegerType;
            case INT64, UINT32 -> DataTypes.LongType;
            case UINT64 -> DataTypes.createDecimalType(20, 0);
            case FLOAT16, BFLOAT16, FLOAT32 -> DataTypes.FloatType;
            case STRING -> form == Form.BINARY ? DataTypes.BinaryType : DataTypes.StringType;
            default -> DataTypes.DoubleType;
        };
    }

    /** One value a row, as in {@code [?, 1]}, is a plain value and not an array of one. */
    private int depth() {
        return port.shape().stream().skip(1).allMatch(size -> size == 1)
                ? 0
                : port.shape().size() - 1;
    }

    /** The cell for each row of {@code output}, in Spark's internal form. */
    IntFunction<Object> cells(Tensor output) {
        int depth = depth();
        int rowSize = (int) (output.size() / output.dim(0));
        if (output.dtype() != port.dtype() || output.rank() != port.shape().size() || (depth == 0 && rowSize != 1)) {
            throw new TenonException(
                    ErrorCode.EXECUTION_FAILED,
                    "Output " + Names.quote(port.name()) + " should be " + port.describe() + ", but is "
                            + Tensors.typeOf(output));
        }
        if (form == Form.VECTOR) {
            double[] values = output.cast(DType.FLOAT64).toDoubleArray();
            return row -> VECTOR_TYPE.serialize(
                    Vectors.dense(Arrays.copyOfRange(values, row * rowSize, (row + 1) * rowSize)));
        }
        IntFunction<Object> parts = elements(output);
        for (int axis = depth; axis > 0; axis--) {
            parts = arraysOf(parts, (int) output.dim(axis));
        }
        return parts;
    }

    private static IntFunction<Object> arraysOf(IntFunction<Object> parts, int length) {
        return index -> {
            Object[] items = new Object[length];
            Arrays.setAll(items, i -> parts.apply(index * length + i));
            return new GenericArrayData(items);
        };
    }

    private IntFunction<Object> elements(Tensor output) {
        Object array = switch (output.dtype()) {
            case BOOL -> output.toBooleanArray();
            case INT8 -> output.toByteArray();
            case INT16, UINT8 -> output.toShortArray();
            case INT32, UINT16 -> output.toIntArray();
            case INT64, UINT32 -> output.toLongArray();
            case UINT64 ->
                Arrays.stream(output.toLongArray())
                        .mapToObj(bits -> Decimal.apply(Long.toUnsignedString(bits)))
                        .toArray();
            case FLOAT16, BFLOAT16, FLOAT32 -> output.toFloatArray();
            case STRING ->
                form == Form.BINARY
                        ? output.toByteArrays()
                        : Arrays.stream(output.toStringArray())
                                .map(UTF8String::fromString)
                                .toArray();
            default -> output.toDoubleArray();
        };
        // It boxes the elements of an array of any type.
        return ArraySeq.unsafeWrapArray(array)::apply;
    }
}
