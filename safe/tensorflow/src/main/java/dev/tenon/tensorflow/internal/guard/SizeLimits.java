package dev.tenon.tensorflow.internal.guard;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.OpNames;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Bounds the results whose size is a value in a request. The system would grant TensorFlow such an allocation, and then
 * kill the process for using it.
 */
public final class SizeLimits {
    /** The system property that sets the most elements in such a result. */
    public static final String PROPERTY = "tenon.tensorflow.maxRequestedElements";

    private static final long MAX_ELEMENTS = Long.getLong(PROPERTY, 1L << 29);

    /** What an item of a list or a string takes, in units of a float. */
    static final double ITEM_WEIGHT = 8;

    /** An op's operands: every shape, and the values of the inputs that its rule lists. */
    private record Operands(List<long[]> shapes, IntFunction<Tensor> valueOf) {
        double[] values(int input) {
            return valueOf.apply(input).cast(DType.FLOAT64).toDoubleArray();
        }

        /** Without zeros, because a kernel may allocate for the other axes of an empty result. */
        double product(int input) {
            return DoubleStream.of(values(input)).reduce(1, (product, size) -> product * Math.max(1, size));
        }

        double max(int input) {
            return DoubleStream.of(values(input)).map(Math::abs).max().orElse(0);
        }

        /** The number of elements in the axes of an input from {@code from} up to {@code to}; negative counts from the end. */
        double size(int input, int from, int to) {
            long[] shape = shapes.get(input);
            return IntStream.range(
                            Math.max(0, from < 0 ? from + shape.length : from),
                            Math.min(to < 0 ? to + shape.length : to, shape.length))
                    .mapToDouble(axis -> Math.max(1, shape[axis]))
                    .reduce(1, (a, b) -> a * b);
        }

        double size(int input, int from) {
            return size(input, from, Integer.MAX_VALUE);
        }
    }

    private record Rule(List<Integer> inputs, ToDoubleFunction<Operands> elementCount) {}

    private static final Map<String, Rule> RULES = new HashMap<>();

    static {
        add("""
                Fill Empty RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal ParameterizedTruncatedNormal
                StatelessRandomUniform StatelessRandomUniformV2 StatelessRandomUniformInt StatelessRandomUniformIntV2
                StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2 StatelessRandomNormal StatelessRandomNormalV2
                StatelessTruncatedNormal StatelessTruncatedNormalV2 StatelessParameterizedTruncatedNormal
                StatelessRandomGammaV2 StatelessRandomGammaV3 StatelessRandomPoisson StatelessRandomBinomial
                Conv2DBackpropInput DepthwiseConv2dNativeBackpropInput Conv3DBackpropInputV2
                """, op -> op.product(0), 0);
        add("RandomGamma RandomPoissonV2", op -> op.product(0) * op.size(1, 0), 0);
        add("BroadcastTo SparseToDense", op -> op.product(1), 1);
        add("ScatterNd LinSpace HistogramFixedWidth", op -> op.product(2), 2);
        add("Tile OneHot DecodePaddedRaw", op -> op.product(1) * op.size(0, 0), 1);
        add("Multinomial StatelessMultinomial", op -> op.product(1) * op.size(0, 0), 1);
        add("Bincount DenseBincount", op -> op.product(1) * op.size(0, 0, -1), 1);
        add("RaggedBincount", op -> op.product(2) * op.size(0, 0), 2);
        add("SparseBincount", op -> op.product(3) * first(op.values(2)), 2, 3);
        add("RFFT RFFT2D RFFT3D IRFFT IRFFT2D IRFFT3D", op -> op.product(1) * op.size(0, 0, -1), 1);
        add("Range RaggedRange", SizeLimits::countRange, 0, 1, 2);
        add("Pad PadV2 MirrorPad", op -> countPadded(op, 0, op.values(1)), 1);
        add("SpaceToBatchND", op -> countPadded(op, 1, op.values(2)), 2);
        add("MatrixDiagV2 MatrixDiagV3", SizeLimits::countDiagonal, 1, 2, 3);
        add("TensorListReserve TensorListResize", op -> ITEM_WEIGHT * op.product(1), 1);
        add("TensorArrayV3", op -> ITEM_WEIGHT * op.product(0), 0);
        add(
                "ResizeBilinear ResizeBicubic ResizeArea ResizeNearestNeighbor ScaleAndTranslate ExtractGlimpse ExtractGlimpseV2",
                op -> countImages(op, 0, 1),
                1);
        add("ImageProjectiveTransformV2 ImageProjectiveTransformV3", op -> countImages(op, 0, 2), 2);
        add("CropAndResize", op -> countImages(op, 1, 3), 3);
        add("NonMaxSuppressionV4 NonMaxSuppressionV5", op -> op.product(2), 2);
        add(
                "CombinedNonMaxSuppression",
                op -> ITEM_WEIGHT * (op.product(2) * op.size(1, -1) + op.product(3)) * op.size(1, 0, 1),
                2,
                3);
        add("SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd", op -> op.max(1) * op.size(0, 1), 1);
        add("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", op -> op.max(2) * op.size(0, 1), 2);
        add(
                "SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments",
                op -> op.product(3) * op.size(0, 1),
                3);
        add(
                "UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd SegmentSumV2 SegmentMaxV2 SegmentMinV2 SegmentProdV2",
                op -> op.product(2) * op.size(0, 0) / op.size(1, 0),
                2);
        add("UnsortedSegmentJoin", op -> ITEM_WEIGHT * op.product(2) * op.size(0, 0) / op.size(1, 0), 2);
        add(
                "SparseFillEmptyRows SerializeManySparse SparseCountSparseOutput",
                op -> ITEM_WEIGHT * first(op.values(2)),
                2);
        add("SparseTensorDenseMatMul", op -> first(op.values(2)) * op.size(3, -1), 2);
        add("SparseReduceSum SparseReduceMax", SizeLimits::countReduced, 2, 3);
        add("SetSize", op -> countRows(op.values(2)), 2);
        add("EditDistance", op -> Math.max(countRows(op.values(2)), countRows(op.values(5))), 2, 5);
        add("RaggedTensorToTensor", op -> op.product(0), 0);
    }

    private SizeLimits() {}

    private static void add(String ops, ToDoubleFunction<Operands> elementCount, Integer... inputs) {
        OpNames.of(ops).forEach(op -> RULES.put(op, new Rule(List.of(inputs), elementCount)));
    }

    /** The inputs whose values decide the size of an op's result; none for most ops. */
    public static List<Integer> getInputs(String op) {
        Rule rule = RULES.get(op);
        return rule == null ? List.of() : rule.inputs();
    }

    /** Throws {@link IllegalArgumentException} if the result would be too large. */
    public static void check(String op, List<long[]> shapes, IntFunction<Tensor> valueOf) {
        Rule rule = RULES.get(op);
        if (rule != null) {
            requireAtMostMax(op, rule.elementCount().applyAsDouble(new Operands(shapes, valueOf)));
        }
    }

    static void requireAtMostMax(String op, double count) {
        if (count > MAX_ELEMENTS) {
            throw new IllegalArgumentException(String.format(
                    Locale.ROOT,
                    "%s: the request's values ask for a result of %.3g elements, but the limit is %d; -D%s sets it",
                    op,
                    count,
                    MAX_ELEMENTS,
                    PROPERTY));
        }
    }

    private static double first(double[] sizes) {
        return sizes.length == 0 ? 1 : Math.max(1, sizes[0]);
    }

    private static double countRows(double[] dims) {
        return DoubleStream.of(dims)
                .limit(Math.max(0, dims.length - 1))
                .reduce(1, (product, size) -> product * Math.max(1, size));
    }

    private static double countReduced(Operands op) {
        double[] dims = op.values(2);
        double[] axes = op.values(3);
        return IntStream.range(0, dims.length)
                .filter(index -> DoubleStream.of(axes).noneMatch(axis -> axis == index || axis == index - dims.length))
                .mapToDouble(index -> Math.max(1, dims[index]))
                .reduce(1, (a, b) -> a * b);
    }

    /** A scalar operand applies to every range. */
    private static double countRange(Operands op) {
        double[] starts = op.values(0);
        double[] limits = op.values(1);
        double[] deltas = op.values(2);
        IntSummaryStatistics lengths =
                IntStream.of(starts.length, limits.length, deltas.length).summaryStatistics();
        return IntStream.range(0, lengths.getMin() == 0 ? 0 : lengths.getMax())
                .mapToDouble(i -> {
                    double delta = deltas[i % deltas.length];
                    double count = (limits[i % limits.length] - starts[i % starts.length]) / delta;
                    return delta == 0 ? 0 : Double.isNaN(count) ? Double.POSITIVE_INFINITY : Math.max(0, count);
                })
                .sum();
    }

    private static double countPadded(Operands op, int firstAxis, double[] paddings) {
        long[] shape = op.shapes().getFirst();
        double count = 1;
        for (int axis = 0; axis < shape.length; axis++) {
            int index = 2 * (axis - firstAxis);
            boolean isPadded = index >= 0 && index + 1 < paddings.length;
            count *= Math.max(1, shape[axis] + (isPadded ? paddings[index] + paddings[index + 1] : 0));
        }
        return count;
    }

    private static double countDiagonal(Operands op) {
        double side = op.size(0, -1) + op.max(1);
        return op.size(0, 0, -1) * Math.max(side, op.max(2)) * Math.max(side, op.max(3));
    }

    private static double countImages(Operands op, int batchInput, int sizeInput) {
        return op.size(batchInput, 0, 1) * op.product(sizeInput) * op.size(0, -1);
    }
}
