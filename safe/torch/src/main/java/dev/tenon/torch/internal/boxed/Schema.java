package dev.tenon.torch.internal.boxed;

import dev.tenon.raw.torch.Jit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/**
 * What an operator or method takes and returns.
 *
 * @param name such as {@code aten::add}
 * @param overload such as {@code Tensor}, or empty
 */
public record Schema(String name, String overload, List<Argument> arguments, List<Argument> returns, String text) {
    private static final Map<Long, Schema> OF_OPERATORS = new ConcurrentHashMap<>();

    public static Schema of(Jit.Schema raw) {
        return new Schema(
                raw.name(),
                raw.overload(),
                IntStream.range(0, raw.argumentCount())
                        .mapToObj(i -> Argument.of(raw.argument(i)))
                        .toList(),
                IntStream.range(0, raw.resultCount())
                        .mapToObj(i -> Argument.of(raw.result(i)))
                        .toList(),
                Jit.textOf(raw));
    }

    /** Read once: an operator's schema lasts as long as the process. */
    public static Schema ofOperator(Jit.Schema raw) {
        return OF_OPERATORS.computeIfAbsent(raw.address(), address -> of(raw));
    }

    /** Such as {@code aten::add.Tensor}. */
    public String fullName() {
        return overload.isEmpty() ? name : name + "." + overload;
    }

    /** The position of an argument, or -1. */
    public int indexOf(String argument) {
        for (int i = 0; i < arguments.size(); i++) {
            if (arguments.get(i).name().equals(argument)) {
                return i;
            }
        }
        return -1;
    }

    /** The leading arguments, followed by the defaults of the rest. */
    public List<@Nullable Object> withDefaults(List<?> leading) {
        List<@Nullable Object> all = new ArrayList<>(leading);
        for (Argument rest : arguments.subList(leading.size(), arguments.size())) {
            if (!rest.hasDefault()) {
                throw new IllegalArgumentException(fullName() + " needs its argument '" + rest.name() + "'");
            }
            all.add(rest.defaultValue());
        }
        return all;
    }
}
