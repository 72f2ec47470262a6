package dev.tenon.executor.graph;

import dev.tenon.Tensor;
import dev.tenon.executor.expression.Expression;
import java.util.List;

/** What a {@link Node} computes. Images are dense and channels-last, and matrices have dense rows. */
public sealed interface Operator {
    /** Copies an argument of the call. */
    record Input(int index) implements Operator {}

    /** Copies a constant that depends on the shapes. */
    record Literal(Tensor value) implements Operator {}

    /** Copies each input to the view of the output with the same index. */
    record Copy(List<View> targets) implements Operator {}

    /** The inputs have the output's shape, and a stride of 0 or 1 along its last axis. */
    record Pointwise(Expression expression, List<Float> parameters) implements Operator {}

    /** {@code [rows, depth]} times the transpose of the weight {@code [columns, depth]}. */
    record Linear(Precision precision) implements Operator {}

    /** The arithmetic of a {@link Linear}. */
    enum Precision {
        FLOAT32,
        /** Float32 for now, but {@link #INT8} is allowed if the user asks for it. */
        QUANTIZABLE,
        /** Float32, with three multiplications for four products. */
        PAIRED,
        INT8
    }

    /** An image and a weight {@code [outputChannels, height, width, inputChannels / groupCount]}. */
    record Convolution(Window height, Window width, int groupCount) implements Operator {}

    /** A 3 x 3 convolution with stride 1, in output tiles of {@code tileSize} squared. */
    record Winograd(Convolution convolution, int tileSize) implements Operator {}

    /** The maximum or the sum of each window of an image. */
    record Pool(Window height, Window width, boolean maximum) implements Operator {}

    /** Gives each row of a matrix the mean 0 and the variance 1. */
    record Normalize(float epsilon) implements Operator {}

    /** The softmax of each row of a matrix. */
    record Softmax() implements Operator {}

    /** The sum of each row of a matrix. */
    record RowSum() implements Operator {}

    /**
     * The sum over the middle axis of {@code [batch, rows, columns]} times {@code [batch, rows]}.
     *
     * @param skipsZeros whether the first input is proved finite, so that a row with the weight 0 is not needed
     */
    record WeightedSum(boolean skipsZeros) implements Operator {}

    /** {@code [batch..., rows, depth]} times {@code [batch..., depth, columns]}. */
    record BatchProduct() implements Operator {}

    /**
     * {@code softmax(scale * queries * keys' + mask) * values}. The inputs are {@code [batch, heads, tokens, width]},
     * and the optional mask {@code [batch, heads, queries, keys]}. The output is {@code [batch, queries, heads * width]}.
     *
     * @param scoreBound a proved bound on the scores' magnitude, with finite values and a mask that is computed before
     *     any row is skipped; otherwise infinity
     */
    record Attention(float scale, Masking masking, double scoreBound) implements Operator {}

    /** How an {@link Attention} applies its mask. */
    sealed interface Masking {
        /**
         * The mask is added to the scores.
         *
         * @param zeroesMaskedRows whether a query whose scores are all -infinity gives 0 instead of NaN
         */
        record Additive(boolean zeroesMaskedRows) implements Masking {}

        /**
         * A score becomes {@code fill} unless the mask is positive.
         *
         * @param zeroesProbabilities whether its probability then becomes 0 too
         */
        record Selecting(float fill, boolean zeroesProbabilities) implements Masking {}
    }

    /** Selects along the middle axis of the dense {@code [outer, count, inner]} by a dense vector of indices. */
    record Gather() implements Operator {}

    /** Dense integers or bools as floats; or, for an attention mask, true as 0 and false as -infinity. */
    record Convert(boolean toAttentionMask) implements Operator {}

    /** Calls the back end's runtime on dense inputs. */
    record Foreign(ForeignOperation operation) implements Operator {}
}
