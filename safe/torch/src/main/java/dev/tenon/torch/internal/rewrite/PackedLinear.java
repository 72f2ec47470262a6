package dev.tenon.torch.internal.rewrite;

import dev.tenon.raw.torch.Stacks;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/**
 * A linear layer on oneDNN, with weights that are packed once. Starting oneDNN takes as long as a small layer's
 * whole product, so such a layer also keeps a plain matrix, and gives few rows to OpenBLAS.
 *
 * @param small the matrix as OpenBLAS reads it fastest; null for a large layer
 * @param blasUpTo the most input values that go to OpenBLAS, which also gets every vector
 */
record PackedLinear(
        Value packed,
        Value bias,
        long inputs,
        long outputs,
        @Nullable Matrix small,
        long blasUpTo) implements Layer {

    /** The most weights that are worth holding twice. */
    private static final long SMALL_LAYER = 1 << 18;
    /** Under this many outputs, rows of the transposed matrix are too short to fill a vector register. */
    private static final long NARROW = 16;

    /** With AVX-512, OpenBLAS multiplies directly up to a million products. Otherwise it first copies the matrix. */
    private static final boolean DIRECT_BLAS =
            Set.of("SkylakeX", "Cooperlake", "SapphireRapids").contains(Stacks.blasKernels());

    private static final long DIRECT_PRODUCTS = 900_000;
    private static final long COPYING_PRODUCTS = 450_000;
    private static final long COPY_COST_IN_ROWS = 23;

    /** Two views of one matrix: with a row for each input, and with one for each output. */
    record Matrix(Value byInput, Value byOutput) {}

    static Layer of(Builder build, Linear linear, PackedWeights weights, double blasScale, Handles scratch) {
        Handle weight = linear.weight();
        long outputs = weight.shape().get(0);
        long inputs = weight.shape().get(1);
        long rows = 0;
        Matrix small = null;
        if (isSmall(weight, blasScale)) {
            Handle transposed = scratch.run("aten::t", weight);
            Handle byInput = outputs < NARROW ? transposed : scratch.run("aten::contiguous", transposed);
            small = new Matrix(build.constant(byInput), build.constant(scratch.run("aten::t", byInput)));
            rows = Math.max(0, blasRows(inputs * outputs, blasScale));
        }
        Value packed = build.constant(weights.packMatrix(weight));
        return new PackedLinear(packed, build.constant(linear.bias()), inputs, outputs, small, rows * inputs);
    }

    static boolean isSmall(Handle weight, double blasScale) {
        return weight.size() <= SMALL_LAYER * blasScale;
    }

    private static long blasRows(long weights, double share) {
        return DIRECT_BLAS
                ? (long) (share * DIRECT_PRODUCTS / weights)
                : (long) (share * COPYING_PRODUCTS / weights) - COPY_COST_IN_ROWS;
    }

    @Override
    public Value suits(Builder build, Value input) {
        Value enough = build.call("aten::gt.int", build.call("aten::numel", input), blasUpTo);
        if (small != null && blasUpTo < inputs) {
            enough = build.and(enough, side -> side.call("aten::ne.int", side.call("aten::dim", input), 1L));
        }
        return build.and(enough, side -> side.call("aten::eq.int", side.call("aten::size.int", input, -1L), inputs));
    }

    @Override
    public Value fast(Builder build, Value input, Activation activation) {
        return product(build, input, packed, bias, activation);
    }

    @Override
    public Value fastPlus(Builder build, Value input, Value addend) {
        return productPlus(build, input, packed, bias, addend);
    }

    static Value product(Builder build, Value input, Value packed, Value bias, Activation activation) {
        List<Object> post = activation.postOp();
        return build.call("mkldnn::_linear_pointwise", input, packed, bias, post.get(0), post.get(1), post.get(2));
    }

    static Value productPlus(Builder build, Value input, Value packed, Value bias, Value addend) {
        return build.call("mkldnn::_linear_pointwise.binary", input, addend, packed, bias, "add");
    }

    @Override
    public Value adds(Builder build, Value input, Value addend) {
        Value shape = build.call("aten::_set_item.t", build.call("aten::size", input), -1L, outputs);
        // A plain sum takes on a transposed operand's strides, and a later view may need them.
        return build.and(
                build.call("aten::eq.int_list", build.call("aten::size", addend), shape),
                side -> side.call("aten::is_contiguous", addend));
    }

    @Override
    public Value plain(Builder build, Value input) {
        if (small == null) {
            return build.call("aten::linear", input, PackedWeights.unpack(build, packed), bias);
        }
        Value rank = build.call("aten::dim", input);
        return build.choose(
                build.call("aten::eq.int", rank, 1L),
                vector -> onBlas(vector, "mv", small.byOutput(), input),
                other -> other.choose(
                        other.call("aten::eq.int", rank, 2L),
                        matrix -> onBlas(matrix, "mm", input, small.byInput()),
                        batch -> batch.call("aten::linear", input, small.byOutput(), bias)));
    }

    private Value onBlas(Builder build, String kind, Value first, Value second) {
        return bias.isNone()
                ? build.call("aten::" + kind, first, second)
                : build.call("aten::add" + kind, bias, first, second);
    }
}
