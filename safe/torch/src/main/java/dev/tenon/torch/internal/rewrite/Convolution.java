package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * A convolution over one or two axes with constant float32 weights, in whichever of its spellings a graph has it.
 *
 * @param kernel the weight's shape: filters, channels in a group, and a size for each axis
 * @param requiresBatch whether its operator refuses an input without a batch axis
 */
record Convolution(
        Handle weight,
        List<Long> kernel,
        @Nullable Handle bias,
        List<Long> stride,
        List<Long> padding,
        List<Long> dilation,
        long groups,
        boolean requiresBatch) {

    static List<Node> candidates(Graph graph) {
        return graph.nodes("aten::conv1d", "aten::conv2d", "aten::convolution", "aten::_convolution");
    }

    static @Nullable Convolution of(Node node, Handles scratch) {
        Schema schema = node.schema();
        if (schema == null
                || schema.indexOf("out") >= 0
                || (schema.indexOf("transposed") >= 0
                        && !Boolean.FALSE.equals(node.input("transposed").literal()))) {
            return null;
        }
        Handle planar = Weights.of(node.input("weight"), 4, scratch);
        Handle weight = planar != null ? planar : Weights.of(node.input("weight"), 3, scratch);
        if (weight == null) {
            return null;
        }
        List<Long> kernel = weight.shape();
        if ((node.is("aten::conv1d") && kernel.size() != 3) || (node.is("aten::conv2d") && kernel.size() != 4)) {
            return null;
        }
        List<Long> stride = perAxis(node.input("stride").literal(), kernel, 1);
        List<Long> dilation = perAxis(node.input("dilation").literal(), kernel, 1);
        if (stride == null || dilation == null) {
            return null;
        }
        List<Long> padding = padding(node.input("padding").literal(), kernel, stride, dilation);
        Handle bias = Weights.perChannel(node.input("bias"), kernel.get(0), scratch);
        return padding != null
                        && (bias != null || node.input("bias").isNone())
                        && node.input("groups").literal() instanceof Long groups
                        && groups > 0
                        && kernel.get(0) % groups == 0
                ? new Convolution(
                        weight, kernel, bias, stride, padding, dilation, groups, schema.indexOf("transposed") >= 0)
                : null;
    }

    int axes() {
        return stride.size();
    }

    /** The plain operator, with other weights. */
    Value call(Builder build, Value input, Object otherWeight, @Nullable Object otherBias) {
        return requiresBatch
                ? build.call(
                        "aten::convolution",
                        input,
                        otherWeight,
                        otherBias,
                        stride,
                        padding,
                        dilation,
                        false,
                        Collections.nCopies(axes(), 0L),
                        groups)
                : build.call(
                        "aten::conv" + axes() + "d", input, otherWeight, otherBias, stride, padding, dilation, groups);
    }

    /** Whether an input is a batch, not empty, with the right number of channels. */
    Value fits(Builder build, Value input) {
        Value batched = build.call("aten::eq.int", build.call("aten::dim", input), (long) kernel.size());
        long channels = kernel.get(1) * groups;
        return build.and(
                build.and(batched, side -> side.call("aten::eq.int", side.call("aten::size.int", input, 1L), channels)),
                side -> side.call("aten::gt.int", side.call("aten::numel", input), 0L));
    }

    /** Whether the result, for an input that fits, has the shape of another tensor. */
    Value gives(Builder build, Value input, Value other) {
        List<Object> sizes = new ArrayList<>(List.of(build.call("aten::size.int", input, 0L), kernel.get(0)));
        for (int axis = 0; axis < axes(); axis++) {
            long margin = 2 * padding.get(axis) - reach(kernel, dilation, axis) - 1 + stride.get(axis);
            Value extent = build.call("aten::add.int", build.call("aten::size.int", input, 2L + axis), margin);
            sizes.add(build.call("aten::floordiv.int", extent, stride.get(axis)));
        }
        return build.call("aten::eq.int_list", build.call("aten::size", other), sizes);
    }

    /** How far a filter's last tap is from its first. */
    private static long reach(List<Long> kernel, List<Long> dilation, int axis) {
        return dilation.get(axis) * (kernel.get(2 + axis) - 1);
    }

    private static @Nullable List<Long> padding(
            @Nullable Object given, List<Long> kernel, List<Long> stride, List<Long> dilation) {
        if (!"same".equals(given)) {
            return perAxis("valid".equals(given) ? List.of(0L) : given, kernel, 0);
        }
        List<Long> halves = new ArrayList<>();
        for (int axis = 0; axis < stride.size(); axis++) {
            if (stride.get(axis) != 1 || reach(kernel, dilation, axis) % 2 != 0) {
                return null;
            }
            halves.add(reach(kernel, dilation, axis) / 2);
        }
        return halves;
    }

    private static @Nullable List<Long> perAxis(@Nullable Object given, List<Long> kernel, long least) {
        int axes = kernel.size() - 2;
        if (!(given instanceof List<?> list)
                || !list.stream().allMatch(item -> item instanceof Long size && size >= least)) {
            return null;
        }
        List<Long> sizes = list.stream().map(Long.class::cast).toList();
        return sizes.size() == 1 ? Collections.nCopies(axes, sizes.get(0)) : sizes.size() == axes ? sizes : null;
    }
}
