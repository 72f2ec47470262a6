package dev.tenon.tensorflow.internal.guard;

import static dev.tenon.tensorflow.internal.guard.KernelLimits.require;

import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.OpArguments;
import dev.tenon.tensorflow.internal.OpDefs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.OpDef;

/** Some kernels on sparse tensors trust the dense shape, and a few more trust the values. */
final class SparseLimits {
    private static final Pattern OPS = Pattern.compile(
            "Sparse(?!Apply|Softmax.+|Segment|Matrix|MatMul|ToDense).*|SerializeManySparse|EditDistance|SetSize|DenseToSparseSetOperation");

    /** The inputs that hold a dense shape. A reshape's {@code new_shape} may have a -1. */
    private static final Pattern DENSE_SHAPE = Pattern.compile("(?!new_|output_)(.*_)?shapes?");

    private SparseLimits() {}

    static boolean covers(String op) {
        return OPS.matcher(op).matches();
    }

    static List<Integer> getInputs(OpDef op, Map<String, AttrValue> attributes) {
        List<Integer> inputs = new ArrayList<>(findDenseShapes(op, attributes));
        if (op.getName().equals("SparseBincount")) {
            inputs.addAll(List.of(0, 1));
        }
        return inputs;
    }

    private static List<Integer> findDenseShapes(OpDef op, Map<String, AttrValue> attributes) {
        List<Integer> inputs = new ArrayList<>();
        int index = 0;
        for (OpDef.ArgDef argument : op.getInputArgList()) {
            for (int type : OpArguments.types(argument, name -> OpDefs.valueOrDefault(op, attributes, name))) {
                if (type == DataType.DT_INT64_VALUE
                        && DENSE_SHAPE.matcher(argument.getName()).matches()) {
                    inputs.add(index);
                }
                index++;
            }
        }
        return inputs;
    }

    static void check(OpDef op, Map<String, AttrValue> attributes, List<long[]> shapes, IntFunction<Tensor> valueOf) {
        for (int input : findDenseShapes(op, attributes)) {
            long[] dims = valueOf.apply(input).toLongArray();
            require(
                    LongStream.of(dims).allMatch(size -> size >= 0),
                    "dense_shape is " + Arrays.toString(dims) + ", but no size can be negative");
            if (op.getName().startsWith("SparseCross") && dims.length > 0) {
                SizeLimits.requireAtMostMax(op.getName(), SizeLimits.ITEM_WEIGHT * dims[0]);
            }
        }
        if (op.getName().equals("SparseBincount")) {
            require(shapes.getFirst().length == 2, "indices must have rank 2");
            require(
                    IntStream.of(0, 1)
                            .allMatch(
                                    input -> LongStream.of(valueOf.apply(input).toLongArray())
                                            .allMatch(value -> value >= 0)),
                    "no index or value can be negative");
        }
    }
}
