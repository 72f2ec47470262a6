package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;

/** Operators' names and arguments, for allowlists. */
final class Operators {
    private Operators() {}

    /** Qualified names from a list that white space separates, in which the default namespace is {@code aten}. */
    static Set<String> parse(String names) {
        return Arrays.stream(names.strip().split("\\s+", -1))
                .map(name -> name.contains("::") ? name : "aten::" + name)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** {@code aten::relu} for both {@code aten::relu} and {@code aten::relu_}. */
    static String getFunctionalName(Node node) {
        String kind = node.kind();
        return kind.endsWith("_") && !kind.endsWith("__") ? kind.substring(0, kind.length() - 1) : kind;
    }

    static boolean hasOutArgument(Node node) {
        return Effects.findSchema(node) instanceof Schema schema
                && schema.arguments().stream().anyMatch(argument -> argument.written() && argument.keywordOnly());
    }

    static @Nullable Value findArgument(Node node, String name) {
        return Effects.findSchema(node) instanceof Schema schema && schema.indexOf(name) >= 0 ? node.input(name) : null;
    }
}
