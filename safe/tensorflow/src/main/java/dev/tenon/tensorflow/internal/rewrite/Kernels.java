package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.raw.tensorflow.RegistryApi;
import dev.tenon.support.Host;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;

/**
 * Chooses the kernel for each layer.
 *
 * @param family which kernels to choose from
 * @param bfloat16 whether oneDNN computes large layers in bfloat16
 */
public record Kernels(Family family, boolean bfloat16) implements Rewrite {
    /** Below this many outputs, setting up a fused product takes longer than a separate bias and activation. */
    private static final long FUSED_FROM_OUTPUTS = 512;

    /** Without AVX-512, oneDNN multiplies two rows or more by a large matrix twice as fast if that is packed. */
    private static final double PACKED_FROM_PRODUCTS = Host.hasAvx512() ? Double.POSITIVE_INFINITY : 1 << 18;

    private static final long BFLOAT16_FROM_WEIGHTS = 1 << 12;
    private static final AttrValue ONEDNN_LABEL = Attrs.of("MklNameChangeOp");

    /** The sets of kernels that a graph can be run on. */
    public enum Family {
        /** The ordinary ops, for CPUs without oneDNN. */
        PLAIN,
        /** oneDNN with the least work for each call; dense weights are packed only past a size that the CPU sets. */
        LIGHT,
        /** oneDNN with dense weights packed in advance, which pays from a few rows on. */
        PACKED
    }

    /**
     * Whether layers can run on oneDNN. TensorFlow chooses it only on CPUs with AVX-512, because converting weights on
     * every call outweighs its gain on others. Packed once, they are faster there too.
     */
    public static boolean hasOneDnn() {
        return RegistryApi.IsMKLEnabled() || (Host.hasAvx2() && System.getenv("TF_ENABLE_ONEDNN_OPTS") == null);
    }

    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        Layer layer = Layer.of(value);
        if (layer == null) {
            return null;
        }
        if (family == Family.PLAIN) {
            return plain(layer, editor);
        }
        boolean dense = layer.kind() == Layer.Kind.DENSE;
        if (!dense && !RegistryApi.IsMKLEnabled() && value.shape().size() <= 0) {
            return keepingEmptyShapes(layer, value.shape(), editor);
        }
        if (bfloat16 && layer.weights().shape().size() >= BFLOAT16_FROM_WEIGHTS) {
            return editor.cast(fused(narrowed(layer, editor), true, editor).shaped(value.shape()), DataType.DT_FLOAT);
        }
        boolean pack = !dense
                || family == Family.PACKED
                || Workload.rows(layer.input()) * layer.weights().shape().size() >= PACKED_FROM_PRODUCTS;
        if (!pack
                && layer.channels() < FUSED_FROM_OUTPUTS
                && !layer.activation().startsWith("Gelu")) {
            // Named outright, because TensorFlow would fuse a MatMul again.
            Value product =
                    editor.op("_MklMatMul", Map.of("_kernel", ONEDNN_LABEL), List.of(layer.input(), layer.weights()));
            return separate(layer, product, editor);
        }
        return fused(layer, pack, editor);
    }

    /**
     * oneDNN's convolutions give an empty result the shape of their input. Where the saved graph wouldn't, the shape is
     * put right, by a placeholder that TensorFlow's optimiser can't see through; or the plain kernel runs.
     */
    private static Value keepingEmptyShapes(Layer layer, Shape shape, Editor editor) {
        if (shape.rank() != 4 || shape.range(1, 4).size() <= 0) {
            return plain(layer, editor);
        }
        Value sizes = editor.op(
                "PlaceholderWithDefault", Map.of("shape", Attrs.of(Shape.of(4))), List.of(editor.ints(shape.dims())));
        return editor.op("Reshape", fused(layer, true, editor), sizes);
    }

    private static Value plain(Layer layer, Editor editor) {
        Value product = editor.op(layer.kind().plain, layer.geometry(), List.of(layer.input(), layer.weights()));
        return separate(layer, product, editor);
    }

    /** The weights are fed, so TensorFlow can't know that they never change unless it is told. */
    private static Value fused(Layer layer, boolean pack, Editor editor) {
        return layer.fused(
                editor, layer.kind().oneDnn, Map.of("_kernel", ONEDNN_LABEL, "is_filter_const", Attrs.of(pack)));
    }

    private static Value separate(Layer layer, Value product, Editor editor) {
        Value bias = layer.bias();
        Value residual = layer.residual();
        Value result = bias == null ? product : editor.op("BiasAdd", product, bias);
        result = residual == null ? result : editor.op("AddV2", result, residual);
        return layer.activation().isEmpty() ? result : editor.op(layer.activation(), result);
    }

    private static Layer narrowed(Layer layer, Editor editor) {
        Value bias = layer.bias();
        Value residual = layer.residual();
        return layer.withInput(narrowed(layer.input(), editor), layer.geometry())
                .withParameters(narrowed(layer.weights(), editor), bias == null ? null : narrowed(bias, editor))
                .withEnding(residual == null ? null : narrowed(residual, editor), layer.activation());
    }

    /** From one layer to the next a value stays bfloat16, also through ops that only select or move. */
    private static Value narrowed(Value value, Editor editor) {
        Value source = value;
        while (source.is("MaxPool", "Relu", "Reshape")) {
            source = source.input(0);
        }
        if (!source.is("Cast") || source.input(0).dtype() != DataType.DT_BFLOAT16) {
            return editor.cast(value, DataType.DT_BFLOAT16);
        }
        if (value.equals(source)) {
            return source.input(0);
        }
        List<Value> inputs = new ArrayList<>(value.inputs());
        inputs.set(0, narrowed(value.input(0), editor));
        return editor.like(value, inputs);
    }
}
