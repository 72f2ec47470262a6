package dev.tenon.executor.expression;

import java.util.List;
import java.util.function.IntFunction;

/** A tree of elementwise operations. Equal trees share one kernel, so values that depend on a shape are parameters. */
public sealed interface Expression {
    /** The current element of an input tensor. */
    record Input(int index) implements Expression {}

    /** A scalar that each call of the kernel supplies. It is never NaN. */
    record Parameter(int index) implements Expression {}

    /** A scalar in the kernel's code. It is never NaN. */
    record Literal(float value) implements Expression {}

    /** An operation on the values of other trees. */
    record Apply(Operation operation, List<Expression> arguments) implements Expression {}

    /** This tree, with each input replaced by the tree that {@code replacement} gives for its index. */
    default Expression replaceInputs(IntFunction<Expression> replacement) {
        return switch (this) {
            case Input(int index) -> replacement.apply(index);
            case Apply(Operation operation, List<Expression> arguments) ->
                new Apply(
                        operation,
                        arguments.stream()
                                .map(argument -> argument.replaceInputs(replacement))
                                .toList());
            case Parameter _, Literal _ -> this;
        };
    }
}
