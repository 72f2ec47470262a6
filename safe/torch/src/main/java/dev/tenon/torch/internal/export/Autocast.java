package dev.tenon.torch.internal.export;

import dev.tenon.DType;
import dev.tenon.torch.internal.archive.Operand;
import dev.tenon.torch.internal.archive.TensorMeta;
import dev.tenon.torch.internal.boxed.Argument;
import dev.tenon.torch.internal.boxed.Schema;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * Spells out the casts of an autocast region. The export holds the operators without them, but it records the dtype
 * that each result had, and autocast works by casting an operator's inputs to that. Explicit casts need no mode on the
 * thread, survive rewrites, and also hold for a region that was traced on a GPU.
 */
final class Autocast {
    private Autocast() {}

    /** As {@link Scope#resolve}, with the tensors cast. */
    static @Nullable Object resolve(Scope scope, Schema schema, Operand operand, TensorMeta result) {
        if (operand instanceof Operand.Items list) {
            List<@Nullable Object> items = new ArrayList<>();
            list.items().forEach(item -> items.add(resolve(scope, schema, item, result)));
            return items;
        }
        TensorMeta input = scope.graph().tensorOf(operand);
        return input != null && isCast(schema, input, result)
                ? scope.call("aten::to.dtype", scope.value(operand), result.scalarType())
                : scope.resolve(operand);
    }

    private static boolean isCast(Schema schema, TensorMeta input, TensorMeta result) {
        if (input.dtype() == result.dtype() || !isEligible(input) || !isEligible(result)) {
            return false;
        }
        // Autocast leaves views, writes and explicit dtypes alone. A tensor of rank 0 gives way to the others anyhow.
        if (schema.arguments().stream().anyMatch(Argument::aliased)
                || input.sizes().isEmpty()) {
            return false;
        }
        // Normalisations take float32 weights beside a narrower input.
        return !schema.name().contains("_norm") || result.javaType() == DType.FLOAT32;
    }

    private static boolean isEligible(TensorMeta tensor) {
        DType dtype = tensor.javaType();
        return dtype != null && dtype.isFloatingPoint() && dtype != DType.FLOAT64;
    }
}
