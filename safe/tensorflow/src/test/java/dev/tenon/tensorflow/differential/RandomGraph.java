package dev.tenon.tensorflow.differential;

import dev.tenon.Tensor;
import dev.tenon.tensorflow.differential.GraphBuilder.Output;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.random.RandomGenerator;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.GraphDef;

/** A small graph made of the patterns that the passes look for, and of near misses. A seed decides all of it. */
final class RandomGraph {
    /** An input; {@code rowCount} is that of its embedding table, or 0 for floats. */
    record Input(String name, List<Long> shape, int rowCount) {}

    private static final float[] SPECIAL_VALUES = {
        0, -1, 1e-30f, 1e-40f, 1e9f, 1e30f, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, Float.NaN
    };
    private static final List<String> ACTIVATIONS = List.of("Relu", "Relu", "Relu6", "Elu", "Tanh", "Sigmoid");

    final List<Input> inputs = new ArrayList<>();

    /** Every step's result, the last one last. */
    final List<Output> values = new ArrayList<>();

    final GraphDef definition;

    private final GraphBuilder graph = new GraphBuilder();
    private final RandomGenerator random;

    RandomGraph(RandomGenerator random) {
        this.random = random;
        Output value = switch (random.nextInt(6)) {
            case 0, 1, 2 -> addInput(List.of(-1L, random.nextLong(1, 7), random.nextLong(1, 7), pickWidth()));
            case 3 -> addInput(List.of(-1L, random.nextLong(1, 5), pickWidth()));
            case 4 -> addInput(List.of(-1L, pickWidth()));
            default -> addFeatures();
        };
        values.add(value);
        for (int step = random.nextInt(2, 7); step > 0; step--) {
            value = addStep(value);
            values.add(value);
        }
        if (random.nextInt(3) == 0) {
            values.stream().skip(1).forEach(graph::recordUnitBatch);
        }
        definition = graph.build();
    }

    boolean hasImages() {
        return values.getFirst().rank() == 4;
    }

    private Output addStep(Output x) {
        return switch (random.nextInt(10)) {
            case 0, 1, 2, 3, 4 -> addBlock(x);
            case 5 -> x.renamed(graph.addOp("Square", graph.addOp("Square", x.name())));
            case 6 -> x.rank() == 4 ? addPool(x) : addLayerNorm(x);
            case 7 -> x.rank() == 3 ? addPositionSlice(x) : addAffine(x);
            case 8 -> addComputedReshape(x);
            default -> x.renamed(graph.addOp(pick(List.of("Sqrt", "Neg", "Relu", "Tanh")), x.name()));
        };
    }

    /** A layer, then some of what can be fused into it. */
    private Output addBlock(Output x) {
        boolean hasResidual = random.nextInt(3) == 0;
        Output y = x.rank() == 4 ? addConvolution(x, hasResidual) : addDense(x, hasResidual ? x.width() : pickWidth());
        for (int count = random.nextInt(3); count > 0; count--) {
            y = addAffine(y);
        }
        if (hasResidual) {
            y = y.renamed(graph.addOp("AddV2", y.name(), (random.nextInt(4) == 0 ? addInput(y.shape()) : x).name()));
        }
        return switch (random.nextInt(5)) {
            case 0 -> y;
            case 1 -> addGelu(y);
            default -> y.renamed(graph.addOp(pick(ACTIVATIONS), y.name()));
        };
    }

    private Output addConvolution(Output x, boolean keepsShape) {
        long size = random.nextLong(1, 4);
        boolean depthwise = random.nextInt(4) == 0;
        long stride = keepsShape ? 1 : random.nextLong(1, 3);
        long dilation = !depthwise && random.nextInt(5) == 0 ? 2 : 1;
        long padding = keepsShape || dilation > 1 || random.nextBoolean() ? 0 : size;
        String source = x.name();
        if (padding > 0) {
            int before = random.nextInt((int) padding + 1);
            int after = (int) padding - before;
            int[][] pads = {{0, 0}, {before, after}, {after, before}, {0, 0}};
            source = graph.addOp("Pad", source, graph.addConstant(Tensor.of(pads)));
        }
        long filters = depthwise ? (keepsShape ? 1 : random.nextLong(1, 3)) : keepsShape ? x.width() : pickWidth();
        String name = graph.addNode(
                depthwise ? "DepthwiseConv2dNative" : "Conv2D",
                Map.of(
                        "T", GraphBuilder.FLOAT,
                        "strides", Attrs.ints(List.of(1L, stride, stride, 1L)),
                        "dilations", Attrs.ints(List.of(1L, dilation, dilation, 1L)),
                        "padding", Attrs.of(padding > 0 ? "VALID" : "SAME")),
                source,
                addParameter(40, size, size, x.width(), filters));
        LongUnaryOperator extent = length -> Math.ceilDiv(padding > 0 ? length + 1 : length, stride);
        return new Output(
                name,
                List.of(
                        -1L,
                        extent.applyAsLong(x.shape().get(1)),
                        extent.applyAsLong(x.shape().get(2)),
                        depthwise ? x.width() * filters : filters));
    }

    private Output addDense(Output x, long width) {
        String op = x.rank() == 2 ? "MatMul" : "BatchMatMulV2";
        String name = switch (random.nextInt(3)) {
            case 0 -> graph.addOp(op, x.name(), addParameter(40, x.width(), width));
            case 1 ->
                graph.addNode(
                        op,
                        Map.of("T", GraphBuilder.FLOAT, x.rank() == 2 ? "transpose_b" : "adj_y", Attrs.of(true)),
                        x.name(),
                        addParameter(40, width, x.width()));
            default ->
                graph.addNode(
                        "Einsum",
                        Map.of("T", GraphBuilder.FLOAT, "N", Attrs.of(2), "equation", Attrs.of("...c,cd->...d")),
                        x.name(),
                        addParameter(40, x.width(), width));
        };
        return x.withWidth(name, width);
    }

    private Output addAffine(Output x) {
        int kind = random.nextInt(x.rank() == 4 ? 5 : 4);
        if (kind == 4) {
            return x.renamed(graph.addNode(
                    "FusedBatchNormV3",
                    Map.of("T", GraphBuilder.FLOAT, "U", GraphBuilder.FLOAT, "is_training", Attrs.of(false)),
                    x.name(),
                    addParameter(8, x.width()),
                    addParameter(0, x.width()),
                    addParameter(0, x.width()),
                    graph.addOp("Abs", addParameter(0, x.width()))));
        }
        String constant = switch (kind == 0 ? 0 : random.nextInt(4)) {
            case 0, 1 -> addParameter(6, x.width());
            case 2 -> addParameter(6, 1);
            default -> addParameter(6, Math.abs(x.shape().get(x.rank() - 2)), 1);
        };
        String op = List.of("BiasAdd", "Mul", "Sub", "AddV2").get(kind);
        return x.renamed(
                kind > 0 && random.nextInt(3) == 0
                        ? graph.addOp(op, constant, x.name())
                        : graph.addOp(op, x.name(), constant));
    }

    private Output addGelu(Output x) {
        String gate;
        if (random.nextBoolean()) {
            gate = graph.addOp("Erf", graph.addOp("RealDiv", x.name(), graph.addScalar(Math.sqrt(2))));
        } else {
            String cubic =
                    graph.addOp("Mul", graph.addScalar(0.044715), graph.addOp("Pow", x.name(), graph.addScalar(3)));
            gate = graph.addOp(
                    "Tanh",
                    graph.addOp("Mul", graph.addScalar(Math.sqrt(2 / Math.PI)), graph.addOp("AddV2", x.name(), cubic)));
        }
        return x.renamed(graph.addOp(
                "Mul",
                graph.addOp("Mul", graph.addScalar(0.5), x.name()),
                graph.addOp("AddV2", graph.addScalar(1), gate)));
    }

    private Output addLayerNorm(Output x) {
        Map<String, AttrValue> keepDims = Map.of("T", GraphBuilder.FLOAT, "keep_dims", Attrs.of(true));
        String mean = graph.addNode("Mean", keepDims, x.name(), graph.addInts(-1));
        String variance =
                graph.addNode("Mean", keepDims, graph.addOp("SquaredDifference", x.name(), mean), graph.addInts(-1));
        String inverse = graph.addOp("Rsqrt", graph.addOp("AddV2", variance, graph.addScalar(1e-3)));
        String scale = graph.addOp("Mul", inverse, addParameter(10, x.width()));
        String shift = graph.addOp("Sub", addParameter(10, x.width()), graph.addOp("Mul", mean, scale));
        return x.renamed(graph.addOp("AddV2", graph.addOp("Mul", x.name(), scale), shift));
    }

    private Output addPool(Output x) {
        return x.renamed(graph.addNode(
                "AvgPool",
                Map.of(
                        "T",
                        GraphBuilder.FLOAT,
                        "ksize",
                        Attrs.ints(List.of(1L, 2L, 2L, 1L)),
                        "strides",
                        Attrs.ints(List.of(1L, 1L, 1L, 1L)),
                        "padding",
                        Attrs.of("SAME")),
                x.name()));
    }

    private Output addPositionSlice(Output x) {
        long position = random.nextLong(x.shape().get(1));
        String name = graph.addNode(
                "StridedSlice",
                Map.of(
                        "T",
                        GraphBuilder.FLOAT,
                        "Index",
                        GraphBuilder.INT,
                        "begin_mask",
                        Attrs.of(1),
                        "end_mask",
                        Attrs.of(1),
                        "shrink_axis_mask",
                        Attrs.of(2)),
                x.name(),
                graph.addInts(0, position),
                graph.addInts(0, position + 1),
                graph.addInts(1, 1));
        return new Output(name, List.of(-1L, x.width()));
    }

    /** Takes its batch size from an earlier value, which may have another. */
    private Output addComputedReshape(Output x) {
        String shape = graph.addOp("Shape", pick(values).name());
        String batch = graph.addNode(
                "StridedSlice",
                Map.of("T", GraphBuilder.INT, "Index", GraphBuilder.INT),
                shape,
                graph.addInts(0),
                graph.addInts(1),
                graph.addInts(1));
        List<Long> dims =
                x.rank() == 4 ? List.of(-1L, x.shape().get(1) * x.shape().get(2), x.width()) : x.shape();
        String rest = graph.addInts(dims.stream().skip(1).mapToLong(dim -> dim).toArray());
        return new Output(
                graph.addOp("Reshape", x.name(), graph.addConcat(GraphBuilder.INT, 0, List.of(batch, rest))), dims);
    }

    /** Columns with the same arithmetic on each, beside embeddings. */
    private Output addFeatures() {
        List<String> parts = new ArrayList<>();
        String binary = pick(List.of("Sub", "Mul", "RealDiv", "Maximum"));
        String unary = pick(List.of("Log1p", "Sqrt", "Relu", "Tanh"));
        int columnCount = random.nextInt(2, 5);
        for (int i = 0; i < columnCount; i++) {
            parts.add(graph.addOp(
                    unary, graph.addOp(binary, addInput(List.of(-1L, 1L)).name(), addParameter(10, 1))));
        }
        int tableCount = random.nextInt(2, 5);
        for (int i = 0; i < tableCount; i++) {
            Input ids =
                    new Input(graph.addPlaceholder(GraphBuilder.INT, List.of(-1L)), List.of(-1L), random.nextInt(1, 6));
            inputs.add(ids);
            parts.add(graph.addNode(
                    "GatherV2",
                    Map.of("Tparams", GraphBuilder.FLOAT, "Tindices", GraphBuilder.INT, "Taxis", GraphBuilder.INT),
                    addParameter(10, ids.rowCount(), 2),
                    ids.name(),
                    graph.addConstant(Tensor.scalar(0))));
        }
        return new Output(graph.addConcat(GraphBuilder.FLOAT, 1, parts), List.of(-1L, columnCount + 2L * tableCount));
    }

    private Output addInput(List<Long> shape) {
        Input input = new Input(graph.addPlaceholder(GraphBuilder.FLOAT, shape), shape, 0);
        inputs.add(input);
        return new Output(input.name(), shape);
    }

    /** Gaussian values. One parameter in {@code specialPeriod} has a special value among them; none if that is 0. */
    private String addParameter(int specialPeriod, long... shape) {
        float[] elements = new float[(int) Shape.of(shape).size()];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = (float) random.nextGaussian();
        }
        if (specialPeriod > 0 && random.nextInt(specialPeriod) == 0) {
            elements[random.nextInt(elements.length)] = SPECIAL_VALUES[random.nextInt(SPECIAL_VALUES.length)];
        }
        return graph.addConstant(Tensor.of(elements, shape));
    }

    private long pickWidth() {
        return pick(List.of(1L, 2L, 3L, 8L, 17L));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
