package dev.tenon.tensorflow.internal.check;

import dev.tenon.DType;
import dev.tenon.TensorSpec;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.Map;
import java.util.stream.LongStream;
import org.tensorflow.proto.AttrValue;

/**
 * What a caller can choose about a tensor.
 *
 * @param shape how much of its shape
 * @param values whether its elements depend on those of an input, and not only on shapes and constants
 */
record Exposure(ShapeLevel shape, boolean values) {
    static final Exposure NONE = new Exposure(ShapeLevel.BATCH, false);

    /** Each includes those before it. */
    enum ShapeLevel {
        BATCH,
        SIZES,
        RANK
    }

    /** A string may be an image of any size, and a vector a signal of any length or a list of sizes. */
    static Exposure ofInput(TensorSpec input) {
        Shape shape = Shape.of(input);
        boolean mayHideSizes = input.dtype() == DType.STRING || shape.rank() == 1;
        return ofShape(shape).merge(new Exposure(mayHideSizes ? ShapeLevel.SIZES : ShapeLevel.BATCH, true));
    }

    static Exposure ofShape(Shape shape) {
        boolean hasOpenSize = LongStream.of(shape.dims()).skip(1).anyMatch(size -> size < 0);
        return new Exposure(
                shape.rank() < 0 ? ShapeLevel.RANK : hasOpenSize ? ShapeLevel.SIZES : ShapeLevel.BATCH, false);
    }

    /** What the file's recorded shapes leave open. They can show that a shape is open, but never that it is fixed. */
    static Exposure ofRecordedShapes(Map<String, AttrValue> attributes) {
        return attributes
                .getOrDefault("_output_shapes", AttrValue.getDefaultInstance())
                .getList()
                .getShapeList()
                .stream()
                .map(shape -> ofShape(Shape.of(shape)))
                .reduce(NONE, Exposure::merge);
    }

    Exposure merge(Exposure other) {
        return new Exposure(shape.compareTo(other.shape) >= 0 ? shape : other.shape, values || other.values);
    }

    Exposure withShape(ShapeLevel level) {
        return new Exposure(level, values);
    }
}
