package dev.tenon.torch.internal.guard;

import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Adds to a graph the checks that its operators leave to their callers. */
public final class Guards {
    private static final List<Map<String, Consumer<GuardBuilder>>> TABLES =
            List.of(ShapeGuards.BY_OPERATOR, IndexGuards.BY_OPERATOR, FiniteGuards.BY_OPERATOR);

    private Guards() {}

    /** Whether an operator such as {@code aten::lstm} gets a check, other than that of an integer division. */
    public static boolean covers(String operator) {
        return TABLES.stream().anyMatch(table -> table.containsKey(operator));
    }

    public static void add(Graph graph) {
        DivisionGuard.add(graph);
        for (Node node : graph.nodes()) {
            for (Map<String, Consumer<GuardBuilder>> table : TABLES) {
                Consumer<GuardBuilder> check = table.get(node.kind());
                if (check != null && node.schema() != null) {
                    check.accept(new GuardBuilder(node, Builder.before(node)));
                }
            }
        }
    }
}
