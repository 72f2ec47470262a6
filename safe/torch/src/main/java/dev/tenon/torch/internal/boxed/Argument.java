package dev.tenon.torch.internal.boxed;

import dev.tenon.raw.torch.Jit;
import org.jetbrains.annotations.Nullable;

/**
 * An argument or result in a schema.
 *
 * @param realType the type as it is declared, such as {@code ScalarType?} where {@code type} is {@code int?}
 * @param size the 2 of {@code int[2]}, or -1
 * @param aliased whether it may share memory with another argument or result
 * @param written whether the operator writes to it
 */
public record Argument(
        String name,
        TorchType type,
        String realType,
        int size,
        boolean hasDefault,
        @Nullable Object defaultValue,
        boolean keywordOnly,
        boolean aliased,
        boolean written) {

    static Argument of(Jit.Argument raw) {
        TorchType type = TorchType.of(raw.type());
        long fallback = Jit.defaultOf(raw);
        return new Argument(
                raw.name(),
                type,
                raw.realType().str(),
                raw.sizeOr(-1),
                fallback != 0,
                fallback == 0 ? null : defaultOf(type, Handle.adopt(fallback)),
                raw.keywordOnly(),
                raw.isAliased(),
                Jit.isWritten(raw));
    }

    /** One with no Java form, such as an enum's member, stays a handle that is borrowed from the schema. */
    private static @Nullable Object defaultOf(TorchType type, Handle borrowed) {
        Object value = borrowed.read();
        return value == Boxed.Opaque.VALUE ? borrowed : type.conform(value);
    }
}
