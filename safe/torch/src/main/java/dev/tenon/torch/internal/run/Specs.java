package dev.tenon.torch.internal.run;

import dev.tenon.DType;
import dev.tenon.TensorSpec;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The flat names of a value of some type. TorchScript says nothing of a tensor's dtype or shape. */
public final class Specs {
    private Specs() {}

    public static List<TensorSpec> of(String name, TorchType declared, boolean hasDefault) {
        TorchType type = declared.required();
        boolean optional = hasDefault || admitsNone(declared);
        return switch (type.kind()) {
            case NONE -> List.of();
            case TENSOR -> List.of(new TensorSpec(name, null, null, TensorSpec.Kind.TENSOR, optional));
            case INT, FLOAT, BOOL, COMPLEX, STRING, NUMBER, DEVICE ->
                List.of(new TensorSpec(name, dtypeOf(type), List.of(), TensorSpec.Kind.SCALAR, optional));
            // One that may be absent keeps its own name, so that it can be given as None.
            case TUPLE -> optional ? nested(name, type, true) : items(name, type);
            default -> nested(name, type, optional);
        };
    }

    static boolean admitsNone(TorchType type) {
        return switch (type.kind()) {
            case OPTIONAL, NONE, ANY -> true;
            case UNION -> type.elements().contains(TorchType.NONE);
            default -> false;
        };
    }

    private static List<TensorSpec> nested(String name, TorchType type, boolean optional) {
        return List.of(new TensorSpec(name, dtypeOf(type), null, TensorSpec.Kind.NESTED, optional));
    }

    private static List<TensorSpec> items(String name, TorchType tuple) {
        List<TensorSpec> specs = new ArrayList<>();
        for (int i = 0; i < tuple.elements().size(); i++) {
            specs.addAll(of(name + "." + i, tuple.elements().get(i), false));
        }
        return specs;
    }

    private static @Nullable DType dtypeOf(TorchType type) {
        return switch (type.kind()) {
            case INT -> DType.INT64;
            case FLOAT -> DType.FLOAT64;
            case BOOL -> DType.BOOL;
            case COMPLEX -> DType.COMPLEX128;
            case STRING, DEVICE -> DType.STRING;
            case LIST, DICT, OPTIONAL -> dtypeOf(type.element());
            default -> null;
        };
    }
}
