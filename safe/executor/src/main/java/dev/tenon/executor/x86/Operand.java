package dev.tenon.executor.x86;

import org.jetbrains.annotations.Nullable;

/** What the ModRM byte of an instruction can name. */
public sealed interface Operand {
    /** A register, by its number. */
    record Direct(int number) implements Operand {}

    /** Memory at {@code base + index + displacement}. */
    record Address(Register base, @Nullable Register index, int displacement) implements Operand {}

    /** A vector in the constant pool, with {@code bits} in every lane. */
    record Constant(int bits) implements Operand {
        public static Constant of(float value) {
            return new Constant(Float.floatToRawIntBits(value));
        }
    }
}
