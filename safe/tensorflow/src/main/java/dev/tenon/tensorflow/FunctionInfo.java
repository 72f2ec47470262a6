package dev.tenon.tensorflow;

import dev.tenon.support.Checks;
import java.util.List;
import org.jetbrains.annotations.NotNull;

/**
 * A function in a graph's library, which is where a TF2 model keeps its ops. An immutable value.
 *
 * @param arguments the outputs of the body's {@code _Arg} operations, one for each argument
 * @param results what the function returns, each of which feeds a {@code _Retval} operation of the body
 */
public record FunctionInfo(
        @NotNull String name,
        @NotNull List<@NotNull OutputTensor> arguments,
        @NotNull List<@NotNull OutputTensor> results,
        @NotNull GraphInfo body) {
    /** Copies the lists. */
    public FunctionInfo(
            @NotNull String name,
            @NotNull List<@NotNull OutputTensor> arguments,
            @NotNull List<@NotNull OutputTensor> results,
            @NotNull GraphInfo body) {
        this.name = name;
        this.arguments = List.copyOf(Checks.requireNonNull(arguments, "arguments"));
        this.results = List.copyOf(Checks.requireNonNull(results, "results"));
        this.body = body;
    }
}
