package dev.tenon.torch.internal.script;

import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.state.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * Turns a call of a module that is picked from a {@code ModuleList} or {@code ModuleDict} at run time into a branch for
 * each module. The calls can then be inlined, and so analyzed, guarded, frozen and cancelled like any other code.
 */
final class ContainerCalls {
    /** Each branch nests one level deeper. */
    private static final int MAX_MODULE_COUNT = 256;

    /** What can stand between quotes in the text form of a graph. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[^\"\\\\\\p{Cntrl}]+");

    private ContainerCalls() {}

    /** Returns whether any call was expanded. */
    static boolean expand(Attributes.Read container) {
        boolean expanded = false;
        for (Value.Use use : container.node().output().uses()) {
            Node selection = use.node();
            List<?> keys = selection.is("prim::ModuleContainerIndex")
                    ? listKeys(container.value(), selection.input(1).kind())
                    : List.of();
            for (Value.Use call :
                    keys.isEmpty() ? List.<Value.Use>of() : selection.output().uses()) {
                if (call.index() == 0 && call.node().is("prim::CallMethod")) {
                    Value result = buildBranches(Builder.before(call.node()), selection, call.node(), keys);
                    call.node().output().replaceWith(result);
                    call.node().destroy();
                    expanded = true;
                }
            }
        }
        return expanded;
    }

    /** Empty if they are not known. Scripting gives a {@code ModuleDict} a {@code __contains__} that lists its keys. */
    private static List<?> listKeys(Handle container, TorchType.Kind keyKind) {
        long moduleCount;
        try (Handles scratch = new Handles()) {
            moduleCount = Values.getChildren(container, scratch).stream()
                    .filter(Handle::isObject)
                    .count();
        }
        if (moduleCount > MAX_MODULE_COUNT) {
            return List.of();
        }
        if (keyKind == TorchType.Kind.INT) {
            return LongStream.range(0, moduleCount).boxed().toList();
        }
        List<String> keys = new ArrayList<>();
        for (Jit.Method method : ScriptModule.functionsOf(container, Jit.METHODS)) {
            if (method.name().equals("__contains__")) {
                try (Graph graph = Graph.of(method)) {
                    for (Node constant : graph.nodes("prim::Constant")) {
                        if (constant.output().literal() instanceof String key
                                && PLAIN_NAME.matcher(key).matches()) {
                            keys.add(key);
                        }
                    }
                }
            }
        }
        return keys.size() == moduleCount ? keys : List.of();
    }

    private static Value buildBranches(Builder builder, Node selection, Node call, List<?> keys) {
        Value key = selection.input(1);
        Value matches = builder.call("aten::eq." + key.type(), key, keys.getFirst());
        if (keys.size() == 1) {
            builder.when(builder.call("aten::__not__", matches), missing -> {
                Value format = missing.constant("the module container has no item {}");
                missing.raise(missing.bare("aten::format", List.of(format, key)).addOutput(TorchType.STRING));
            });
            return buildCall(builder, selection, call, keys.getFirst());
        }
        Value result = builder.choose(
                matches,
                then -> buildCall(then, selection, call, keys.getFirst()),
                otherwise -> buildBranches(otherwise, selection, call, keys.subList(1, keys.size())));
        Jit.copyType(result.raw(), call.output().raw());
        return result;
    }

    private static Value buildCall(Builder builder, Node selection, Node call, Object key) {
        // A node's name attribute can only be copied from another node.
        try (Graph template = Graph.parse("graph(%owner : Any):\n  %item : Any = prim::GetAttr[name=\"" + key
                + "\"](%owner)\n  return (%item)")) {
            Node read = template.block().nodes().getFirst();
            List<Value> arguments = new ArrayList<>(call.inputs());
            arguments.set(0, copyNode(builder, read, List.of(selection.input(0)), selection.output()));
            return copyNode(builder, call, arguments, call.output());
        }
    }

    private static Value copyNode(Builder builder, Node original, List<Value> inputs, Value typeSource) {
        Value output =
                builder.standingIn(original).bare(original.kind(), inputs).addOutput(TorchType.ANY);
        Jit.copyType(output.raw(), typeSource.raw());
        return output;
    }
}
