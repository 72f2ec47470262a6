package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** Moves a batch norm's fixed scale and shift into the weights of the convolution before it. */
final class FoldBatchNorm implements TorchPass {
    @Override
    public String name() {
        return "folded batch norm";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        List<Node> candidates = Convolution.candidates(graph).stream()
                .filter(node -> findNorm(node) != null)
                .toList();
        if (candidates.isEmpty() || function.changesModes()) {
            return 0;
        }
        RankBounds ranks = new RankBounds(function);
        int folded = 0;
        for (Node node :
                candidates.stream().filter(node -> isBatched(node, ranks)).toList()) {
            try (Handles scratch = new Handles()) {
                if (Convolution.of(node, scratch) instanceof Convolution convolution
                        && findNorm(node) instanceof Node norm
                        && fold(node, convolution, norm, scratch)) {
                    folded++;
                }
            }
        }
        return folded;
    }

    private static @Nullable Node findNorm(Node convolution) {
        Node norm = Dataflow.soleReader(convolution.output());
        return norm != null && usesRunningStatistics(norm) && norm.input(0).equals(convolution.output()) ? norm : null;
    }

    /** Without a batch axis, a convolution's channels are axis 0, and the norm still scales along axis 1. */
    private static boolean isBatched(Node convolution, RankBounds ranks) {
        return switch (convolution.kind()) {
            case "aten::conv1d" -> ranks.getMinimumRank(convolution.output()) >= 3;
            case "aten::conv2d" -> ranks.getMinimumRank(convolution.output()) >= 4;
            // The general operators refuse an input without one.
            default -> true;
        };
    }

    private static boolean usesRunningStatistics(Node norm) {
        return norm.is("aten::batch_norm")
                ? Boolean.FALSE.equals(norm.input("training").literal())
                : norm.is("aten::_native_batch_norm_legit_no_training")
                        && norm.outputs().stream().skip(1).noneMatch(Value::isUsed);
    }

    private static boolean fold(Node node, Convolution convolution, Node norm, Handles scratch) {
        long channels = convolution.weight().shape().get(0);
        Handle mean = Weights.perChannel(norm.input("running_mean"), channels, scratch);
        Handle variance = Weights.perChannel(norm.input("running_var"), channels, scratch);
        Handle gain = Weights.perChannel(norm.input("weight"), channels, scratch);
        Handle shift = Weights.perChannel(norm.input("bias"), channels, scratch);
        if (mean == null
                || variance == null
                || (gain == null && !norm.input("weight").isNone())
                || (shift == null && !norm.input("bias").isNone())
                || !(norm.input("eps").literal() instanceof Double epsilon)) {
            return false;
        }
        Handle scale = scratch.run("aten::rsqrt", scratch.run("aten::add.Scalar", variance, epsilon));
        scale = combine("aten::mul.Tensor", scale, gain, scratch);
        Handle centred = combine("aten::add.Tensor", scratch.run("aten::neg", mean), convolution.bias(), scratch);
        Handle bias = combine("aten::add.Tensor", scratch.run("aten::mul.Tensor", centred, scale), shift, scratch);
        List<Long> column = new ArrayList<>(Collections.nCopies(convolution.axes() + 2, 1L));
        column.set(0, channels);
        Handle perFilter = scratch.run("aten::view", scale, column);
        Handle weight = scratch.run("aten::mul.Tensor", convolution.weight(), perFilter);
        // Sums of infinite weights are NaN where the original's are infinite.
        if (!isFinite(weight, scratch) || !isFinite(bias, scratch)) {
            return false;
        }

        Value folded = convolution.call(Builder.before(node), node.input(0), weight, bias);
        norm.replaceWith(folded);
        node.replaceWith(folded);
        return true;
    }

    /** A sum is finite only if all its terms are. */
    private static boolean isFinite(Handle tensor, Handles scratch) {
        return Operator.named("aten::item").get(scratch.run("aten::sum", tensor)) instanceof Double sum
                && Double.isFinite(sum);
    }

    private static Handle combine(String operator, Handle first, @Nullable Handle second, Handles scratch) {
        return second == null ? first : scratch.run(operator, first, second);
    }
}
