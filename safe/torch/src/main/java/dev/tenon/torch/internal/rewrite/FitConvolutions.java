package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Lets the convolutions that {@link PrepackConvolutions} couldn't pack at load keep the weights of an earlier call.
 *
 * <p>The graph gets two more inputs: a dict of packed weights by layer and size of input, and whether to fill it. A
 * layer that finds nothing there gives oneDNN its plain weights.
 */
public final class FitConvolutions {
    /** The most weights that are held twice. */
    private static final long MAX_BYTES = 256 << 20;
    /** Packing a weight takes as long as applying it to about 50 pixels, which is nothing beside this many. */
    private static final long MAX_PIXELS = 4096;

    private FitConvolutions() {}

    /** Returns false, and adds no inputs, if there is no such convolution. */
    public static boolean apply(Graph graph) {
        List<Node> layers = unpacked(graph);
        if (layers.isEmpty()) {
            return false;
        }
        Value kept = graph.block().addInput(new TorchType(TorchType.Kind.DICT, TorchType.INT, TorchType.TENSOR));
        Value fills = graph.block().addInput(TorchType.BOOL);
        for (int i = 0; i < layers.size(); i++) {
            fit(layers.get(i), i, layers.size(), kept, fills);
        }
        return true;
    }

    private static List<Node> unpacked(Graph graph) {
        List<Node> layers = new ArrayList<>();
        long bytes = 0;
        for (Node node : graph.nodes("mkldnn::_convolution_pointwise")) {
            try (Handle weight = node.input("W").constant()) {
                if (weight != null && weight.isStrided() && bytes + weight.byteSize() <= MAX_BYTES) {
                    bytes += weight.byteSize();
                    layers.add(node);
                }
            }
        }
        return layers;
    }

    private static void fit(Node layer, long index, long count, Value kept, Value fills) {
        Builder build = Builder.before(layer);
        Value input = layer.input("X");
        Value pixels = build.call(
                "aten::floordiv.int", build.call("aten::numel", input), build.call("aten::size.int", input, 1L));
        Value key = build.call("aten::add.int", build.call("aten::mul.int", pixels, count), index);
        // In a loop, one layer could meet any number of sizes.
        Value room = build.and(fills, side -> side.call("aten::lt.int", side.call("aten::len.Dict_int", kept), count));
        build.when(
                build.and(room, side -> side.call("aten::le.int", pixels, MAX_PIXELS * step(layer))),
                then -> then.bare("aten::_set_item", List.of(kept, key, pack(then, layer))));
        Value weight =
                build.bare("aten::get", List.of(kept, key, layer.input("W"))).addOutput(TorchType.TENSOR);
        layer.replaceInput(Objects.requireNonNull(layer.schema()).indexOf("W"), weight);
    }

    /** How many of the input's pixels there are to one of the result's. */
    private static long step(Node layer) {
        return layer.input("stride").literal() instanceof List<?> stride
                ? (Long) stride.get(0) * (Long) stride.get(stride.size() - 1)
                : 1;
    }

    private static Value pack(Builder build, Node layer) {
        return build.call(
                "mkldnn::_reorder_convolution_weight",
                layer.input("W"),
                layer.input("padding"),
                layer.input("stride"),
                layer.input("dilation"),
                layer.input("groups"),
                build.call("aten::size", layer.input("X")));
    }
}
