package dev.tenon.torch.internal.script;

import dev.tenon.raw.torch.Jit;
import dev.tenon.raw.torch.ScriptObjects;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.run.TrainingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jetbrains.annotations.Nullable;

/**
 * Switches the {@code torch.nn} layers of a model that was traced without {@code eval()} to eval mode. Scripted layers
 * need nothing: they read {@code self.training}, which the loader clears.
 */
final class EvalMode {
    /** The parts of a method's qualified name that are not in its class's Python name. */
    private static final Pattern MANGLING = Pattern.compile("^__torch__\\.|___torch_mangle_\\d+\\.|\\.\\w+$");

    private EvalMode() {}

    static void apply(Graph graph, Jit.Method method) {
        Map<Node, TrainingMode.Call> calls = new LinkedHashMap<>();
        for (Node node : graph.nodes()) {
            Schema schema = node.kind().startsWith("aten::") ? node.schema() : null;
            if (schema != null) {
                TrainingMode.Call call = new TrainingMode.Call(
                        node.kind(), getModuleClass(node, method), "", name -> getArgument(node, schema, name));
                // A script's random mask is inside a branch on self.training. Other noise is part of the model.
                boolean unconditional = node.owner().owner() == null;
                if (!call.isRandom() || (call.isRandomMask() && unconditional)) {
                    calls.put(node, call);
                }
            }
        }
        if (TrainingMode.requiresSwitch(List.copyOf(calls.values()), "torch.jit.trace")) {
            calls.forEach(EvalMode::switchNode);
        }
    }

    private static void switchNode(Node node, TrainingMode.Call call) {
        Schema schema = Objects.requireNonNull(node.schema());
        Builder builder = Builder.before(node);
        call.getEvalArguments()
                .forEach((name, value) -> node.replaceInput(schema.indexOf(name), builder.constant(value)));
        if (call.isBatchCounterUpdate()) {
            node.output()
                    .replaceWith(builder.node(Operator.named("aten::add.Tensor"), node.inputs())
                            .output());
            node.destroy();
        }
    }

    private static String getModuleClass(Node node, Jit.Method method) {
        Jit.Method innermost = Objects.requireNonNullElse(ScriptObjects.getInlinedFunction(node.raw()), method);
        return MANGLING.matcher(ScriptObjects.getQualifiedName(innermost)).replaceAll("");
    }

    private static @Nullable Object getArgument(Node node, Schema schema, String name) {
        int index = schema.indexOf(name);
        Value value = index < 0 ? null : node.input(index);
        return value == null || value.isNone() ? null : value.literal();
    }
}
