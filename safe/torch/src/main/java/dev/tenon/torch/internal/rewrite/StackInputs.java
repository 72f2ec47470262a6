package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Makes a graph take, already stacked, the inputs that it only stacks or looks up. This changes its signature. */
public final class StackInputs {
    private static final int FEWEST = 5;
    private static final Set<String> READERS = Set.of("aten::dim", "prim::dtype", "aten::embedding");

    private StackInputs() {}

    /** Groups of positions among the graph's inputs. No input is in two. */
    public static List<List<Integer>> find(Graph graph, List<Value> candidates) {
        if (candidates.size() < FEWEST) {
            return List.of();
        }
        Set<Value> allowed = new HashSet<>(candidates);
        return graph.nodes("prim::ListConstruct").stream()
                .filter(list -> isGroup(list, allowed))
                .map(list -> list.inputs().stream().map(Value::index).toList())
                .toList();
    }

    private static boolean isGroup(Node list, Set<Value> allowed) {
        List<Value> members = list.inputs();
        return members.size() >= FEWEST
                && allowed.containsAll(members)
                && Set.copyOf(members).size() == members.size()
                && list.output().uses().stream()
                        .map(Value.Use::node)
                        .allMatch(
                                user -> user.is("aten::stack") && user.inputs().size() == 2)
                && members.stream()
                        .flatMap(member -> member.uses().stream())
                        .allMatch(use -> use.node().equals(list)
                                || READERS.contains(use.node().kind()));
    }

    /** Removes the groups' inputs, and appends one for each group. */
    public static void apply(Graph graph, List<List<Integer>> groups) {
        List<Value> inputs = graph.block().inputs();
        for (List<Integer> group : groups) {
            replace(graph, group.stream().map(inputs::get).toList());
        }
        graph.removeDeadCode();
        groups.stream().flatMap(List::stream).sorted(Comparator.reverseOrder()).forEach(graph.block()::removeInput);
    }

    private static void replace(Graph graph, List<Value> members) {
        Value stacked = graph.block().addInput(TorchType.TENSOR);
        Builder start = Builder.atStartOf(graph.block());
        Value dtype = start.call("prim::dtype", stacked);
        Value rank = start.call("aten::sub.int", start.call("aten::dim", stacked), 1L);
        for (int i = 0; i < members.size(); i++) {
            for (Value.Use use : members.get(i).uses()) {
                Node user = use.node();
                switch (user.kind()) {
                    case "prim::dtype" -> user.replaceWith(dtype);
                    case "aten::dim" -> user.replaceWith(rank);
                    case "aten::embedding" ->
                        user.replaceInput(
                                use.index(), Builder.before(user).call("aten::select.int", stacked, 0L, (long) i));
                    default -> user.output().uses().forEach(stack -> restack(stack.node(), stacked));
                }
            }
        }
    }

    private static void restack(Node stack, Value stacked) {
        Builder build = Builder.before(stack);
        // A copy, as the original makes, because the result may be written to.
        stack.replaceWith(
                Long.valueOf(0).equals(stack.input(1).literal())
                        ? build.call("aten::clone", stacked)
                        : build.call("aten::stack", build.call("aten::unbind.int", stacked), stack.input(1)));
    }
}
