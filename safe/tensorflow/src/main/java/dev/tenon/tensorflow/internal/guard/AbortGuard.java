package dev.tenon.tensorflow.internal.guard;

import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.OpDefs;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/**
 * Checks the inputs of ops whose kernels abort the process on bad ones. Most kernels check for themselves; these rely on
 * shape inference, which eager execution skips and an unknown rank defeats, so it is run here on the real shapes.
 */
public final class AbortGuard {
    private static final Pattern TRUSTING = Pattern.compile(
            "(Depthwise|Fused|Quantized).*Conv.*|Conv([23]D.*)?|(Fractional|Quantized)?(Avg|Max)Pool.*|I?RFFT.*"
                    + "|(FakeQuant|QuantizeAndDequantize|TensorScatter|LSTMBlock|BlockLSTM|GRUBlock|ParseExample).*"
                    + "|(Conjugate)?Transpose|NearestNeighbors|CropAndResize.*"
                    + "|CombinedNonMaxSuppression|AudioSpectrogram|CustomAggregator|TfLiteSubgraphExecute|(Ordered)?Map(Stage|Unstage|Peek)");
    /** These also abort on some sizes of the right rank, as a pool does on an image that is smaller than its window. */
    private static final Pattern TRUSTING_SIZES = Pattern.compile("MaxPool(3D|V2)?|Depthwise.*|.*(Backprop|Grad).*");

    private static final int MAX_REMEMBERED = 1024;

    /** Inference takes longer than a small op, and a loop asks about the same shapes again and again. */
    private static final Set<List<Object>> PASSED = ConcurrentHashMap.newKeySet();

    private final OpDef op;
    private final boolean checksShapes;
    private final Map<String, AttrValue> attributes;

    public AbortGuard(OpDef op, Map<String, AttrValue> attributes) {
        this.op = op;
        this.attributes = attributes;
        this.checksShapes = trustsShapes(op.getName());
    }

    public static boolean isNeeded(String op) {
        return (trustsShapes(op) || ValueLimits.covers(op)) && OpDefs.find(op) != null;
    }

    /** Of an op that needs the guard: whether it does for its inputs' shapes, and not only for their values. */
    public static boolean trustsShapes(String op) {
        return TRUSTING.matcher(op).matches();
    }

    /** Of an op that needs the guard: whether it does even where the ranks are right. */
    public static boolean isNeededForSizes(String op) {
        return TRUSTING_SIZES.matcher(op).matches();
    }

    /** The positions of the inputs whose values {@link #check} reads. */
    public static List<Integer> valuesNeeded(OpDef op, Map<String, AttrValue> attributes) {
        return Stream.concat(
                        trustsShapes(op.getName()) ? KernelLimits.sizeInputs(op).stream() : Stream.empty(),
                        ValueLimits.getInputs(op, attributes).stream())
                .toList();
    }

    /** Throws {@link IllegalArgumentException} for inputs that the op can't take. */
    public void check(List<long[]> shapes, IntFunction<Tensor> valueOf) {
        try {
            if (checksShapes) {
                checkShapes(shapes, valueOf);
            }
            ValueLimits.check(op, attributes, shapes, valueOf);
        } catch (IllegalArgumentException | TenonException e) {
            String cause = String.valueOf(e.getMessage()).replaceFirst("(?s) for 'node op = .*", "");
            throw new IllegalArgumentException((cause.startsWith(op.getName() + ": ") ? "" : op.getName() + ": ")
                    + cause + "; the inputs' shapes are "
                    + shapes.stream().map(Arrays::toString).toList());
        }
    }

    private void checkShapes(List<long[]> shapes, IntFunction<Tensor> valueOf) {
        Map<Integer, long[]> sizes = new TreeMap<>();
        for (int i : KernelLimits.sizeInputs(op)) {
            sizes.put(i, valueOf.apply(i).cast(DType.INT64).toLongArray());
        }
        List<Object> key = List.of(
                op.getName(),
                attributes,
                Stream.concat(shapes.stream(), sizes.values().stream())
                        .map(LongBuffer::wrap)
                        .toList());
        if (!PASSED.contains(key)) {
            KernelLimits.checkShapes(op, attributes, shapes);
            KernelLimits.checkSizes(op, sizes);
            LoneOp.imported(op, attributes, shapes).close();
            ForwardShapes.check(op, attributes, shapes, sizes);
            if (PASSED.size() >= MAX_REMEMBERED) {
                PASSED.clear();
            }
            PASSED.add(key);
        }
    }
}
