package dev.tenon.torch.internal.export;

import dev.tenon.DType;
import dev.tenon.torch.internal.archive.FxNode;
import dev.tenon.torch.internal.archive.Operand;
import dev.tenon.torch.internal.archive.TensorMeta;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/**
 * Makes explicit a dtype that came from {@code torch.set_default_dtype}. The default is process-wide and is not saved,
 * but the dtype of each result is.
 */
final class DefaultDtype {
    /** The arguments of the operators that promote integers to the default dtype. */
    private static final Set<String> OPERANDS = Set.of("self", "other", "input", "exponent", "x", "n");

    private DefaultDtype() {}

    /** Edits {@code arguments}, which has one item for each argument of the schema. */
    static void apply(Scope scope, FxNode node, Schema schema, TensorMeta result, List<@Nullable Object> arguments) {
        DType dtype = result.javaType();
        if (dtype == null || !isInexact(dtype) || dtype == DType.FLOAT32 || dtype == DType.COMPLEX64) {
            return;
        }
        int dtypeIndex = schema.indexOf("dtype");
        if (dtypeIndex >= 0 && arguments.get(dtypeIndex) != null) {
            return;
        }
        if (dtypeIndex >= 0 && schema.indexOf("layout") >= 0) {
            arguments.set(dtypeIndex, result.scalarType());
            return;
        }
        boolean hasInexactInput = node.arguments().stream()
                .flatMap(Operand::leaves)
                .map(scope.graph()::tensorOf)
                .anyMatch(input -> input != null && (input.javaType() == null || isInexact(input.javaType())));
        if (hasInexactInput) {
            return;
        }
        long realType = ScalarTypes.code(dtype.isComplex() ? DType.FLOAT64 : dtype);
        for (int i = 0; i < arguments.size(); i++) {
            if (!OPERANDS.contains(schema.arguments().get(i).name())) {
                continue;
            }
            Object argument = arguments.get(i);
            if (argument instanceof Value value && value.kind() == TorchType.Kind.TENSOR) {
                arguments.set(i, scope.call("aten::to.dtype", value, realType));
            } else if (schema.name().equals("aten::where")) {
                arguments.set(i, scope.call("aten::scalar_tensor", argument, result.scalarType()));
            }
        }
    }

    private static boolean isInexact(DType dtype) {
        return dtype.isFloatingPoint() || dtype.isComplex();
    }
}
