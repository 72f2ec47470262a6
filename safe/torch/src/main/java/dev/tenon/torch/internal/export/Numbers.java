package dev.tenon.torch.internal.export;

import dev.tenon.torch.internal.archive.Refusals;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.boxed.TorchType.Kind;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import org.jetbrains.annotations.Nullable;

/** Python's numbers in a graph. Python mixes them freely; a graph needs each conversion spelt out. */
final class Numbers {
    private Numbers() {}

    /** Of a value in the graph or a boxed one. */
    static Kind kindOf(@Nullable Object value) {
        return switch (value) {
            case null -> Kind.NONE;
            case Value computed -> computed.kind();
            case Long _ -> Kind.INT;
            case Double _ -> Kind.FLOAT;
            case Boolean _ -> Kind.BOOL;
            case Boxed.Complex _ -> Kind.COMPLEX;
            case String _ -> Kind.STRING;
            case Boxed.Device _ -> Kind.DEVICE;
            default -> Kind.OTHER;
        };
    }

    static boolean isReal(Kind kind) {
        return kind == Kind.INT || kind == Kind.FLOAT || kind == Kind.BOOL || kind == Kind.NUMBER;
    }

    static boolean isNumber(Kind kind) {
        return isReal(kind) || kind == Kind.COMPLEX;
    }

    /** As Python's {@code int}, {@code float} or {@code bool} does. A tensor must have one element. */
    static Value convert(Builder builder, Value value, TorchType type) {
        Kind from = value.kind();
        if (from == type.kind()) {
            return value;
        }
        if (!isReal(from) && from != Kind.TENSOR) {
            throw Refusals.corrupt("a value of type " + value.type() + " stands where a number belongs");
        }
        if (from == Kind.NUMBER && type.kind() == Kind.BOOL) {
            // The item of a bool tensor is declared as a Scalar, but the conversions of Scalars reject it.
            return convert(builder, builder.call("prim::NumToTensor.Scalar", value), type);
        }
        String function =
                type.kind() == Kind.INT ? "aten::Int." : type.kind() == Kind.FLOAT ? "aten::Float." : "aten::Bool.";
        return builder.call(function + value.type(), value);
    }

    /** The same for a literal too. */
    static Object convertAny(Builder builder, Object value, TorchType type) {
        if (value instanceof Value computed) {
            return convert(builder, computed, type);
        }
        Number number = value instanceof Boolean flag ? (flag ? 1 : 0) : (Number) value;
        return switch (type.kind()) {
            case INT -> number.longValue();
            case FLOAT -> number.doubleValue();
            default -> number.doubleValue() != 0;
        };
    }
}
