package dev.tenon.executor.expression;

import java.util.List;

/** An elementwise function of floats. NaN in an argument gives NaN, unless a selection discards that argument. */
public enum Operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    /** {@code a * b + c}, rounded once. */
    MULTIPLY_ADD,
    MAXIMUM,
    MINIMUM,
    NEGATE,
    ABS,
    SQRT,
    EXP,
    /** A faster {@link #EXP} for arguments up to 88, which gives 0 below -87.7. */
    FAST_EXP,
    SIGMOID,
    SILU,
    TANH,
    ERF,
    ERFC,
    GELU,
    GELU_TANH,
    /** {@code a > 0 ? b : c}. */
    SELECT_POSITIVE,
    /** {@code a == b ? c : d}. */
    SELECT_EQUAL,
    /** Rounds four values from 0 to 255, and joins them as the bytes of one lane, the first lowest. */
    PACK_BYTES;

    public Expression of(Expression... arguments) {
        return new Expression.Apply(this, List.of(arguments));
    }
}
