package dev.tenon.tensorflow.internal.guard;

import static dev.tenon.tensorflow.internal.guard.KernelLimits.require;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.OpDefs;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.OpDef;

/** The kernels that crash or never return on some values of their inputs. */
final class ValueLimits {
    /** Near the end of float's range, a box's pixel positions are NaN. */
    private static final double MAX_CORNER = 1e20;

    /** The kernel reduces a hue by one turn at a time. */
    private static final double MAX_HUE_TURNS = 1000;

    private static final long MAX_JPEG_SIZE = 65_535;

    /** The ops that {@link #check} knows, apart from those of {@link SparseLimits} and {@link RaggedLimits}. */
    private static final Map<String, List<Integer>> VALUE_INPUTS = Map.ofEntries(
            Map.entry("CropAndResize", List.of(1)),
            Map.entry("CropAndResizeGradImage", List.of(1)),
            Map.entry("CropAndResizeGradBoxes", List.of(2)),
            Map.entry("FractionalAvgPoolGrad", List.of(0, 2, 3)),
            Map.entry("FractionalMaxPoolGrad", List.of(3, 4)),
            Map.entry("AdjustHue", List.of(1)),
            Map.entry("DecodeAndCropJpeg", List.of(1)),
            Map.entry("MatrixLogarithm", List.of(0)),
            Map.entry("RandomPoissonV2", List.of(1)),
            Map.entry("StatelessRandomPoisson", List.of(2)),
            Map.entry("EncodePng", List.of()),
            Map.entry("CTCLoss", List.of()),
            Map.entry("CTCLossV2", List.of()));

    private ValueLimits() {}

    static boolean covers(String op) {
        return VALUE_INPUTS.containsKey(op) || op.equals(RaggedLimits.OP) || SparseLimits.covers(op);
    }

    /** The positions of the inputs whose values {@link #check} reads. */
    static List<Integer> getInputs(OpDef op, Map<String, AttrValue> attributes) {
        if (SparseLimits.covers(op.getName())) {
            return SparseLimits.getInputs(op, attributes);
        }
        return op.getName().equals(RaggedLimits.OP)
                ? RaggedLimits.getInputs(attributes)
                : VALUE_INPUTS.getOrDefault(op.getName(), List.of());
    }

    static void check(OpDef op, Map<String, AttrValue> attributes, List<long[]> shapes, IntFunction<Tensor> valueOf) {
        switch (op.getName()) {
            case RaggedLimits.OP -> RaggedLimits.check(attributes, shapes, valueOf);
            case "CropAndResize", "CropAndResizeGradImage", "CropAndResizeGradBoxes" ->
                require(
                        readValues(op, valueOf).allMatch(at -> Math.abs(at) < MAX_CORNER),
                        "a box's corner is past 1e20, or NaN");
            case "FractionalAvgPoolGrad" ->
                checkPool(valueOf.apply(0).toLongArray(), shapes.get(1), valueOf.apply(2), valueOf.apply(3));
            case "FractionalMaxPoolGrad" -> {
                require(Arrays.equals(shapes.get(1), shapes.get(2)), "the result and its gradient must have one shape");
                checkPool(shapes.get(0), shapes.get(2), valueOf.apply(3), valueOf.apply(4));
            }
            case "AdjustHue" ->
                require(
                        readValues(op, valueOf).allMatch(delta -> Math.abs(delta) <= MAX_HUE_TURNS),
                        "delta must be from -1000 to 1000");
            case "DecodeAndCropJpeg" ->
                require(
                        readValues(op, valueOf).allMatch(size -> size <= MAX_JPEG_SIZE),
                        "each value in crop_window must be at most " + MAX_JPEG_SIZE);
            case "MatrixLogarithm" -> SingularMatrices.requireNone(valueOf.apply(0));
            case "RandomPoissonV2", "StatelessRandomPoisson" -> {
                double limit = getMaxRate(Objects.requireNonNull(OpDefs.valueOrDefault(op, attributes, "dtype"))
                        .getType());
                require(
                        readValues(op, valueOf).allMatch(rate -> rate <= limit),
                        "each rate must be at most " + limit + ", and not NaN");
            }
            case "EncodePng" ->
                require(LongStream.of(shapes.getFirst()).allMatch(size -> size > 0), "the image is empty");
            case "CTCLoss", "CTCLossV2" ->
                require(
                        shapes.getFirst().length == 3 && shapes.getFirst()[2] > 0,
                        "inputs must have rank 3 and at least one class");
            default -> {
                if (SparseLimits.covers(op.getName())) {
                    SparseLimits.check(op, attributes, shapes, valueOf);
                }
            }
        }
    }

    private static DoubleStream readValues(OpDef op, IntFunction<Tensor> valueOf) {
        int input = Objects.requireNonNull(VALUE_INPUTS.get(op.getName())).getFirst();
        return DoubleStream.of(valueOf.apply(input).cast(DType.FLOAT64).toDoubleArray());
    }

    /** The kernel draws again until its sample fits the result's type. */
    private static double getMaxRate(DataType resultType) {
        return switch (resultType) {
            case DT_HALF -> 65_504;
            case DT_INT32 -> Integer.MAX_VALUE;
            default -> 0x1p62;
        };
    }

    private static void checkPool(long[] image, long[] pooled, Tensor rows, Tensor columns) {
        require(
                image.length == 4
                        && Arrays.equals(pooled, new long[] {image[0], rows.size() - 1, columns.size() - 1, image[3]}),
                "the inputs must be those of one fractional pool");
        RaggedLimits.checkSplits(rows, image[1]);
        RaggedLimits.checkSplits(columns, image[2]);
    }
}
