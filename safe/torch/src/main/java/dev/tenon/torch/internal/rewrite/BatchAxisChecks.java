package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Restores a check that libtorch drops from scripted modules. {@code nn.BatchNorm2d} refuses an input without a batch
 * axis, but libtorch assumes that every result of {@code conv2d} has one. {@link FoldBatchNorm} needs the check.
 */
public final class BatchAxisChecks {
    private static final Set<String> CHECKING_CLASSES =
            Set.of("__torch__.torch.nn.modules.batchnorm.BatchNorm2d", "__torch__.timm.layers.norm_act.BatchNormAct2d");

    private BatchAxisChecks() {}

    /** Call it while the graph still reads the module's attributes. */
    public static void restore(Graph graph) {
        for (Node norm : graph.nodes("aten::batch_norm")) {
            Node convolution = norm.input(0).node();
            if (convolution.is("aten::conv2d")
                    && convolution.owner().equals(norm.owner())
                    && convolution.input("padding").kind() == TorchType.Kind.LIST
                    && belongsToCheckingClass(norm)) {
                // Unlike conv2d, this operator refuses an input without a batch axis.
                convolution.replaceWith(Builder.before(convolution)
                        .call(
                                "aten::convolution",
                                convolution.input("input"),
                                convolution.input("weight"),
                                convolution.input("bias"),
                                convolution.input("stride"),
                                convolution.input("padding"),
                                convolution.input("dilation"),
                                false,
                                List.of(0L, 0L),
                                convolution.input("groups")));
            }
        }
    }

    private static boolean belongsToCheckingClass(Node norm) {
        return Stream.of("weight", "running_mean")
                .map(name -> norm.input(name).node())
                .anyMatch(read -> read.is("prim::GetAttr")
                        && CHECKING_CLASSES.contains(read.input(0).getClassName()));
    }
}
