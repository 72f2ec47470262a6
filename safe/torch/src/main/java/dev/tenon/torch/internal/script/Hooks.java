package dev.tenon.torch.internal.script;

import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs the top module's hooks around its {@code forward}, as calling the module does in Python. Those of submodules are
 * already in the saved code. A hook that returns None leaves the values as they were.
 */
final class Hooks {
    private Hooks() {}

    static Graph graphOf(Handle module, Jit.Method method) {
        List<Jit.Method> before = hooksOf(module, method, Jit.PRE_HOOKS);
        List<Jit.Method> after = hooksOf(module, method, Jit.HOOKS);
        if (before.isEmpty() && after.isEmpty()) {
            return Graph.of(method);
        }
        Graph graph = Graph.create();
        try (Graph forward = Graph.of(method)) {
            for (Value input : forward.block().inputs()) {
                Jit.copyType(graph.block().addInput(TorchType.ANY).raw(), input.raw());
            }
            List<Value> inputs = graph.block().inputs();
            for (Jit.Method hook : before) {
                inputs = replaced(inputs, call(graph, hook, List.of(inputs.get(0), arguments(graph, inputs))));
            }
            Value result = graph.append(forward, inputs);
            for (Jit.Method hook : after) {
                Value changed = call(graph, hook, List.of(inputs.get(0), arguments(graph, inputs), result));
                result = changed.isNone() ? result : changed;
            }
            graph.block().addOutput(result);
            return graph;
        } catch (Throwable e) {
            graph.close();
            throw e;
        }
    }

    /** The declared type of what the method, with its hooks, returns. */
    static TorchType resultOf(Handle module, Jit.Method method) {
        TorchType result = resultOf(method);
        for (Jit.Method hook : hooksOf(module, method, Jit.HOOKS)) {
            result = resultOf(hook).equals(TorchType.NONE) ? result : resultOf(hook);
        }
        return result;
    }

    private static TorchType resultOf(Jit.Method function) {
        return TorchType.of(function.getSchema().result(0).type());
    }

    private static List<Jit.Method> hooksOf(Handle module, Jit.Method method, int list) {
        return method.name().equals("forward") ? ScriptModule.functionsOf(module, list) : List.of();
    }

    private static Value call(Graph graph, Jit.Method hook, List<Value> inputs) {
        try (Graph body = Graph.of(hook)) {
            return graph.append(body, inputs);
        }
    }

    /** All but the module, as a tuple. */
    private static Value arguments(Graph graph, List<Value> inputs) {
        List<Value> items = inputs.subList(1, inputs.size());
        TorchType type = new TorchType(
                TorchType.Kind.TUPLE, items.stream().map(Value::type).toList());
        return Builder.atEndOf(graph.block())
                .bare("prim::TupleConstruct", items)
                .addOutput(type);
    }

    /** A hook returns a tuple of all the arguments, or the only one bare. */
    private static List<Value> replaced(List<Value> inputs, Value returned) {
        if (returned.isNone()) {
            return inputs;
        }
        List<Value> changed = new ArrayList<>(List.of(inputs.get(0)));
        if (returned.kind() == TorchType.Kind.TUPLE) {
            Node unpack = Builder.atEndOf(returned.graph().block()).bare("prim::TupleUnpack", List.of(returned));
            returned.type().elements().forEach(type -> changed.add(unpack.addOutput(type)));
        } else {
            changed.add(returned);
        }
        return changed;
    }
}
