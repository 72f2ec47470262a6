package dev.tenon.spark;

import dev.tenon.DType;
import java.util.Arrays;
import org.apache.spark.ml.linalg.VectorUDT;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.jetbrains.annotations.Nullable;

/** What a column that can feed an input holds, below all its arrays. */
enum Element {
    BYTE(ByteType.class),
    SHORT(ShortType.class),
    INTEGER(IntegerType.class),
    LONG(LongType.class),
    FLOAT(FloatType.class),
    DOUBLE(DoubleType.class),
    DECIMAL(DecimalType.class),
    VECTOR(VectorUDT.class),
    BOOLEAN(BooleanType.class),
    TEXT(StringType.class),
    BINARY(BinaryType.class);

    private final Class<? extends DataType> sparkType;

    Element(Class<? extends DataType> sparkType) {
        this.sparkType = sparkType;
    }

    static @Nullable Element of(DataType type) {
        return Arrays.stream(values())
                .filter(element -> element.sparkType.isInstance(type))
                .findFirst()
                .orElse(null);
    }

    boolean feeds(DType dtype) {
        return switch (this) {
            case BYTE, SHORT, INTEGER, LONG -> dtype.isInteger() || dtype.isFloatingPoint();
            case FLOAT, DOUBLE, DECIMAL, VECTOR -> dtype.isFloatingPoint();
            case BOOLEAN -> dtype == DType.BOOL;
            case TEXT, BINARY -> dtype == DType.STRING;
        };
    }
}
