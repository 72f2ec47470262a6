package dev.tenon.torch.internal.rewrite;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Weights in oneDNN's own layout, each packed once however many layers and methods share it. It knows a weight by its
 * address without holding it, so it is cleared after each pass, before an address can be reused.
 */
final class PackedWeights implements AutoCloseable {
    /** A weight is held twice while it is packed. Past this size that is the greater harm, and oneDNN gets it plain. */
    private static final long MAX_PACKED_BYTES = 512 << 20;

    private final Map<List<?>, Handle> packed = new HashMap<>();
    private final boolean bfloat16;

    PackedWeights(boolean bfloat16) {
        this.bfloat16 = bfloat16;
    }

    Handle packMatrix(Handle weight) {
        if (weight.byteSize() > MAX_PACKED_BYTES && !bfloat16) {
            return weight;
        }
        return pack("mkldnn::_reorder_linear_weight", weight, List.of());
    }

    Handle pack(String operator, Handle weight, List<?> settings) {
        List<?> key = List.of(weight.dataAddress(), weight.shape(), weight.strides(), settings);
        return packed.computeIfAbsent(key, _ -> {
            try (Handles scratch = new Handles()) {
                List<Object> arguments =
                        new ArrayList<>(List.of(scratch.run("aten::contiguous", typed(weight, scratch))));
                arguments.addAll(settings);
                return Operator.named(operator).keepAll(arguments, 1).get(0);
            }
        });
    }

    /** For a weight that oneDNN is to pack anew on every call. */
    Handle typed(Handle weight, Handles scratch) {
        return bfloat16 ? scratch.run("aten::to.dtype", weight, ScalarTypes.code(DType.BFLOAT16)) : weight;
    }

    /** The weight as the plain operator takes it. This copies, so it is for inputs that the fast path refuses. */
    static Value unpack(Builder build, Value weight) {
        return build.call("aten::to.dtype", build.call("aten::to_dense", weight), ScalarTypes.code(DType.FLOAT32));
    }

    boolean isBfloat16() {
        return bfloat16;
    }

    /** Forgets all weights. The graphs keep their own references. */
    void clear() {
        packed.values().forEach(Handle::close);
        packed.clear();
    }

    @Override
    public void close() {
        clear();
    }
}
