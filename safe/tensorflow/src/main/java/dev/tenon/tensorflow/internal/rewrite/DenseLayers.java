package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.DataType;

/** Brings the many spellings of a product with constant weights to one: a plain {@code MatMul} of two matrices. */
final class DenseLayers implements Rewrite {
    /** Such as {@code abc,cde->abde}: the input's last axes meet the first of the weights. */
    private static final Pattern DENSE_EINSUM =
            Pattern.compile("((?:\\.\\.\\.)?[a-zA-Z]*?)([a-zA-Z]+),\\2([a-zA-Z]+)->\\1\\3");

    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        if (value.inputs().size() != 2
                || value.dtype() != DataType.DT_FLOAT
                || !value.input(1).isConstant()
                || value.input(1).shape().size() < 1) {
            return null;
        }
        if (value.is("Einsum")) {
            return einsum(value, editor);
        }
        if (!value.is("MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
                || value.input(1).shape().rank() != 2
                || value.input(0).dtype() != value.input(1).dtype()
                || value.attr("transpose_a").getB()
                || value.attr("adj_x").getB()) {
            return null;
        }
        Value weights = value.input(1);
        if (value.attr("transpose_b").getB() || value.attr("adj_y").getB()) {
            Shape turned = Shape.of(weights.shape().dim(1), weights.shape().dim(0));
            weights = editor.op("Transpose", weights, editor.ints(1, 0)).shaped(turned);
        }
        Value input = value.input(0);
        if (value.is("MatMul")) {
            return weights.equals(value.input(1)) ? null : editor.op("MatMul", input, weights);
        }
        return input.shape().rank() < 2 ? null : contract(input, weights, 1, editor);
    }

    private static @Nullable Value einsum(Value value, Editor editor) {
        Matcher labels = DENSE_EINSUM.matcher(value.text("equation"));
        if (!labels.matches()) {
            return null;
        }
        String letters = labels.group(1).replace(".", "") + labels.group(2) + labels.group(3);
        int summed = labels.group(2).length();
        boolean plain = letters.chars().distinct().count() == letters.length()
                && value.input(1).shape().rank() == summed + labels.group(3).length()
                && value.input(0).shape().rank() > summed;
        return plain ? contract(value.input(0), value.input(1), summed, editor) : null;
    }

    /** Sums over the last {@code axes} axes of the input and the first of the weights. */
    private static @Nullable Value contract(Value input, Value weights, int axes, Editor editor) {
        Shape shape = input.shape();
        Shape leading = shape.range(0, shape.rank() - axes);
        Shape summed = weights.shape().range(0, axes);
        Shape trailing = weights.shape().range(axes, weights.shape().rank());
        if (!summed.equals(shape.range(leading.rank(), shape.rank()))) {
            return null;
        }
        Value matrix = editor.reshape(weights, Shape.of(summed.size(), trailing.size()));
        Value product =
                editor.op("MatMul", editor.reshape(input, rows(matrix)), matrix).shaped(Shape.of(-1, trailing.size()));
        Shape result = leading.append(trailing.dims());
        if (result.isReshapeTarget()) {
            return editor.reshape(product, result);
        }
        Value sizes = editor.op("Slice", editor.op("Shape", input), editor.ints(0), editor.ints(leading.rank()));
        Value target = editor.concat(List.of(sizes.shaped(Shape.of(leading.rank())), editor.ints(trailing.dims())), 0);
        return editor.op("Reshape", product, target.shaped(Shape.of(result.rank())));
    }

    private static Shape rows(Value weights) {
        return Shape.of(-1, weights.shape().dim(0));
    }
}
