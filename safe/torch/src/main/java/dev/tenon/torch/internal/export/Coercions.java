package dev.tenon.torch.internal.export;

import dev.tenon.torch.internal.archive.Refusals;
import dev.tenon.torch.internal.boxed.Argument;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.boxed.TorchType.Kind;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * Makes an argument the very type that a schema declares. An export records what Python passed, such as an int for a
 * float or one number for a pair, and libtorch doesn't check.
 */
final class Coercions {
    private final Builder builder;
    private final Schema schema;
    private final Argument formal;

    private Coercions(Builder builder, Schema schema, Argument formal) {
        this.builder = builder;
        this.schema = schema;
        this.formal = formal;
    }

    static @Nullable Object fit(Builder builder, Schema schema, Argument formal, @Nullable Object value) {
        return new Coercions(builder, schema, formal).fit(formal.type(), value);
    }

    private @Nullable Object fit(TorchType declared, @Nullable Object value) {
        TorchType type = declared.required();
        Kind given = Numbers.kindOf(value);
        if (value == null || given == Kind.NONE) {
            if (declared.kind() != Kind.OPTIONAL) {
                throw mismatch(given);
            }
            return null;
        }
        if (given == type.kind()
                && (!(value instanceof Value computed) || computed.type().equals(type))) {
            return value;
        }
        boolean convertible = Numbers.isReal(given) || given == Kind.TENSOR;
        return switch (type.kind()) {
            case LIST -> fitItems(type.element(), value);
            case DEVICE -> Boxed.Device.CPU;
            case INT, FLOAT, BOOL -> {
                if (!convertible) {
                    throw mismatch(given);
                }
                yield Numbers.convertAny(builder, value, type);
            }
            case NUMBER -> scalar(given, value);
            default -> throw mismatch(given);
        };
    }

    /** In a graph a bool is no Scalar. */
    private Object scalar(Kind given, Object value) {
        return switch (given) {
            case INT, FLOAT, COMPLEX -> value;
            case BOOL -> Numbers.convertAny(builder, value, TorchType.INT);
            case TENSOR -> builder.call("aten::item", value);
            default -> throw mismatch(given);
        };
    }

    private List<@Nullable Object> fitItems(TorchType element, Object value) {
        Object items = value instanceof Boxed.ListOf list ? list.items() : value;
        List<@Nullable Object> fitted = new ArrayList<>();
        for (Object item :
                items instanceof List<?> list ? list : Collections.nCopies(Math.max(formal.size(), 1), items)) {
            fitted.add(fit(element, item));
        }
        return fitted;
    }

    private RuntimeException mismatch(Kind given) {
        return Refusals.unsupported(schema.fullName() + " takes " + formal.realType() + " for '" + formal.name()
                + "', but gets a value of the kind " + given);
    }
}
