package dev.tenon.torch.internal.vision;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Replaces one node of a torchvision operator by a Java kernel and libtorch's operators. */
final class VisionLowering {
    private static final long CONTIGUOUS_FORMAT = 0;
    private static final long SUM_MODE = 0;
    private static final long MAX_MODE = 2;
    private static final double LOWEST = -Float.MAX_VALUE;

    private final Node node;
    private final Builder build;
    /** The boxes of {@code nms}, and the feature maps of the other operators. */
    private final Value input;

    VisionLowering(Node node) {
        this.node = node;
        this.build = Builder.before(node);
        this.input = node.input(0);
    }

    void lowerNms(Operator kernel) {
        Value order = build.call("aten::argsort.stable", node.input(1), true, -1L, true);
        List<Value> arguments = List.of(
                copyToHost(input, DType.FLOAT64), copyToHost(order, DType.INT64), node.input(2), checkFloat64());
        node.replaceWith(moveToDevice(callKernel(kernel, arguments).getFirst(), DType.INT64));
    }

    void lowerRoiAlign(Operator kernel) {
        List<Value> bags = callRegionKernel(kernel);
        node.replaceWith(arrangeBins(reduceBags(createTable(1L), bags, SUM_MODE).output()));
    }

    void lowerRoiPool(Operator kernel) {
        List<Value> bags = callRegionKernel(kernel);
        // The maximum starts from the lowest finite float, and NaN is never greater.
        Value wide =
                build.call("aten::promote_types", build.call("prim::dtype", input), ScalarTypes.code(DType.FLOAT32));
        Value table = build.call(
                "aten::nan_to_num",
                build.call("aten::to.dtype", createTable(1L), wide),
                LOWEST,
                Double.POSITIVE_INFINITY,
                LOWEST);
        List<Value> results = reduceBags(table, bags, MAX_MODE).outputs();
        Value maxima = results.getFirst();

        Value isEmpty = build.call("aten::eq.Scalar", build.call("aten::unsqueeze", results.get(2), 1L), 0L);
        Value hasNoMaximum = build.call("aten::logical_or", isEmpty, build.call("aten::le.Scalar", maxima, LOWEST));
        Value pixelCount = build.call("aten::mul.int", getSize(input, 2), getSize(input, 3));
        Value pixels = build.call("aten::remainder.Scalar", results.get(3), pixelCount);
        node.outputs()
                .get(1)
                .replaceWith(arrangeBins(build.call("aten::masked_fill.Scalar", pixels, hasNoMaximum, -1L)));
        node.replaceWith(arrangeBins(build.call("aten::type_as", maxima, input)));
    }

    /** Lays the samples of each result pixel side by side, where an ordinary convolution with a stride reads them. */
    void lowerDeformableConvolution(Operator kernel) {
        Value weight = node.input(1);
        Value offset = node.input(2);
        Value offsetGroups = node.input(12);
        List<Value> arguments = new ArrayList<>(List.of(
                input,
                // Only its shape is read, and a reference would keep the weight in memory after it is packed.
                build.call("aten::_shape_as_tensor", weight),
                copyToHost(offset, DType.FLOAT64),
                copyToHost(node.input(3), DType.FLOAT64),
                checkFloat64()));
        arguments.addAll(node.inputs().subList(5, 11));
        arguments.addAll(List.of(offsetGroups, node.input(13)));
        List<Value> bags = callKernel(kernel, arguments);
        Value samples = reduceBags(createTable(offsetGroups), bags, SUM_MODE).output();

        Value tapCount = build.call("aten::mul.int", getSize(weight, 2), getSize(weight, 3));
        Value rowLength = build.call("aten::mul.int", getSize(offset, 3), tapCount);
        Value rows = build.call(
                "aten::reshape", samples, List.of(getSize(input, 0), getSize(offset, 2), rowLength, getSize(input, 1)));
        Value result = build.call(
                "aten::convolution",
                build.call("aten::permute", rows, List.of(0L, 3L, 1L, 2L)),
                build.call("aten::unsqueeze", build.call("aten::flatten.using_ints", weight, 2L), 2L),
                node.input(4),
                List.of(1L, tapCount),
                List.of(0L, 0L),
                List.of(1L, 1L),
                false,
                List.of(0L, 0L),
                node.input(11));
        node.replaceWith(build.call("aten::clone", result, CONTIGUOUS_FORMAT));
    }

    private List<Value> callRegionKernel(Operator kernel) {
        List<Value> arguments =
                new ArrayList<>(List.of(input, copyToHost(node.input(1), DType.FLOAT64), checkFloat64()));
        arguments.addAll(node.inputs().subList(2, node.inputs().size()));
        return callKernel(kernel, arguments);
    }

    private List<Value> callKernel(Operator kernel, List<Value> arguments) {
        List<Value> results = build.node(kernel, arguments).outputs();
        Value errorMessage = results.getLast();
        build.when(
                build.call("aten::ne.str", errorMessage, ""),
                failed -> failed.raise(failed.call("aten::add.str", node.kind() + ": ", errorMessage)));
        return results.subList(0, results.size() - 1);
    }

    /** The feature maps with a row for each pixel and group of channels; a view if they are channels-last. */
    private Value createTable(Object groupCount) {
        Value channelsLast = build.call("aten::permute", input, List.of(0L, 2L, 3L, 1L));
        Value grouped = build.call("aten::unflatten.int", channelsLast, 3L, List.of(groupCount, -1L));
        return build.call("aten::contiguous", build.call("aten::flatten.using_ints", grouped, 0L, 3L));
    }

    private Node reduceBags(Value table, List<Value> bags, long mode) {
        Value indices = moveToDevice(bags.get(0), DType.INT32);
        Value offsets = moveToDevice(bags.get(1), DType.INT32);
        Value weights = mode == SUM_MODE ? build.call("aten::type_as", bags.get(2), table) : null;
        return build.node(
                Operator.named("aten::_embedding_bag_forward_only"),
                Arrays.asList(table, indices, offsets, false, mode, false, weights));
    }

    /** From a row for each bin to regions by channels by height by width. */
    private Value arrangeBins(Value rows) {
        List<Value> shape = List.of(getSize(node.input(1), 0), node.input(3), node.input(4), getSize(input, 1));
        Value bins = build.call("aten::permute", build.call("aten::reshape", rows, shape), List.of(0L, 3L, 1L, 2L));
        return build.call("aten::clone", bins, CONTIGUOUS_FORMAT);
    }

    private Value checkFloat64() {
        return build.call("aten::eq.int", build.call("prim::dtype", input), ScalarTypes.code(DType.FLOAT64));
    }

    private Value getSize(Value tensor, long axis) {
        return build.call("aten::size.int", tensor, axis);
    }

    private Value copyToHost(Value tensor, DType dtype) {
        Value converted = build.call("aten::to.dtype", build.call("aten::cpu", tensor), ScalarTypes.code(dtype));
        return build.call("aten::contiguous", converted);
    }

    private Value moveToDevice(Value tensor, DType dtype) {
        return build.call("aten::to.device", tensor, build.call("prim::device", input), ScalarTypes.code(dtype));
    }
}
