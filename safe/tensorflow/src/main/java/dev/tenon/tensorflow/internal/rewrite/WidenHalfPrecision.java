package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.pass.Pass;
import dev.tenon.pass.PassResult;
import dev.tenon.tensorflow.internal.OpNames;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.Node;
import dev.tenon.tensorflow.internal.flat.NodeFactory;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;

/**
 * Computes the layers of a bfloat16 or float16 model, and the allowlisted ops on their results, in float32. Values are
 * rounded where another op or an output reads them, and not after each op, so results keep their dtypes and are closer to
 * the exact ones. What is computed apart from layers, such as a table of positions, is rounded as saved.
 */
record WidenHalfPrecision(NodeFactory factory, ConstantFolding folding) implements Pass<FlatGraph> {
    /** A smaller model gains little, and keeps every rounding. */
    private static final long MIN_BYTES = 128 << 10;

    /** For a larger model, twice the memory is the greater harm. */
    private static final long MAX_BYTES = 2L << 30;

    private static final Set<String> LAYERS =
            OpNames.of("MatMul BatchMatMulV2 BatchMatMulV3 Einsum Conv2D DepthwiseConv2dNative GatherV2");

    /** They compute the same function in every floating-point dtype, which is their attribute {@code T}. */
    private static final Set<String> FOLLOWERS = OpNames.of("""
            Add AddN AddV2 BiasAdd Sub Mul RealDiv Maximum Minimum SquaredDifference Pow Neg Abs Square Sqrt Rsqrt
            Reciprocal Exp Log Erf Erfc Sigmoid Tanh Relu Relu6 LeakyRelu Elu Selu Softplus Softmax LogSoftmax SelectV2
            FusedBatchNormV3 MaxPool AvgPool Sum Mean Max Identity Reshape ExpandDims Squeeze Transpose BroadcastTo Tile
            StridedSlice Slice ConcatV2 Pack Pad PadV2 Shape Size Rank
            """);

    @Override
    public String name() {
        return "half-precision layers in float32";
    }

    @Override
    public PassResult<FlatGraph> apply(FlatGraph graph) {
        long byteCount = graph.nodes().stream()
                .filter(node -> LAYERS.contains(node.op()))
                .flatMap(node -> node.inputs().stream())
                .filter(WidenHalfPrecision::isHalfWeight)
                .distinct()
                .mapToLong(weight -> Short.BYTES * Math.max(0, weight.shape().size()))
                .sum();
        if (byteCount < MIN_BYTES || byteCount > MAX_BYTES) {
            return new PassResult<>(graph, 0);
        }
        Widening widening = new Widening();
        FlatGraph widened = graph.rewrite(factory, widening);
        return widening.layerCount == 0
                ? new PassResult<>(graph, 0)
                : new PassResult<>(folding.apply(widened), widening.layerCount);
    }

    private static boolean isHalf(Value value) {
        return value.dtype() == DataType.DT_HALF || value.dtype() == DataType.DT_BFLOAT16;
    }

    private static boolean isHalfWeight(Value value) {
        return value.isConstant() && isHalf(value);
    }

    private static final class Widening implements Rewrite {
        /** For each half-precision value that only rounds an activation, that activation. */
        private final Map<Value, Value> unrounded = new HashMap<>();

        /** The float32 results of the layers, and the float32 values that are computed from them. */
        private final Set<Value> activations = new HashSet<>();

        private int layerCount;

        @Override
        public @Nullable Value apply(Value value, Editor editor) {
            Node node = value.node();
            if (value.is("Cast")) {
                return rewriteCast(value);
            }
            boolean isLayer = LAYERS.contains(node.op()) && isHalf(value);
            boolean follows = node.inputs().stream().anyMatch(unrounded::containsKey);
            boolean starts = isLayer && node.inputs().stream().anyMatch(WidenHalfPrecision::isHalfWeight);
            if (!starts && !(follows && (isLayer || FOLLOWERS.contains(node.op())))) {
                if (value.dtype() == DataType.DT_FLOAT && node.inputs().stream().anyMatch(activations::contains)) {
                    activations.add(value);
                }
                return null;
            }
            List<Value> inputs =
                    node.inputs().stream().map(input -> widen(input, editor)).toList();
            Map<String, AttrValue> attrs = new HashMap<>(node.attrs());
            // BatchMatMulV3 names the dtype of its result apart.
            attrs.computeIfPresent("Tout", (_, _) -> Attrs.of(DataType.DT_FLOAT));
            Value result = editor.node(node.op(), attrs, inputs, node.controls())
                    .output(0)
                    .shaped(value.shape());
            if (!isHalf(value)) {
                return result;
            }
            layerCount += starts && !node.op().equals("GatherV2") ? 1 : 0;
            Value rounded = editor.cast(result, value.dtype());
            activations.add(result);
            unrounded.put(rounded, result);
            return rounded;
        }

        /** Mixed precision casts activations to float32 and back around its normalizations. */
        private @Nullable Value rewriteCast(Value cast) {
            Value source = unrounded.getOrDefault(cast.input(0), cast.input(0));
            if (!activations.contains(source)) {
                return null;
            }
            if (isHalf(cast)) {
                unrounded.put(cast, source);
            }
            return cast.dtype() == DataType.DT_FLOAT ? source : null;
        }

        private Value widen(Value input, Editor editor) {
            Value known = unrounded.get(input);
            if (known != null) {
                return known;
            }
            return isHalf(input) ? editor.cast(input, DataType.DT_FLOAT) : input;
        }
    }
}
