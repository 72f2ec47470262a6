package dev.tenon.torch.internal.export;

import dev.tenon.torch.internal.archive.FxGraph;
import dev.tenon.torch.internal.archive.FxNode;
import dev.tenon.torch.internal.archive.Operand;
import dev.tenon.torch.internal.run.TrainingMode;
import java.util.List;
import java.util.Map;

/** Switches the {@code torch.nn} layers of a model that was exported without {@code eval()} to eval mode. */
final class EvalMode {
    private EvalMode() {}

    static FxGraph apply(FxGraph graph) {
        List<TrainingMode.Call> calls = graph.allNodes().map(EvalMode::describe).toList();
        return TrainingMode.requiresSwitch(calls, "torch.export.export") ? switchGraph(graph) : graph;
    }

    private static TrainingMode.Call describe(FxNode node) {
        return new TrainingMode.Call(
                Targets.shortName(node.target()),
                node.metadata().module(),
                node.metadata().place(),
                name -> node.argument(name) instanceof Operand.Literal literal ? literal.value() : node.argument(name));
    }

    private static FxGraph switchGraph(FxGraph graph) {
        List<FxNode> nodes = graph.nodes().stream().map(EvalMode::switchNode).toList();
        return new FxGraph(graph.inputs(), graph.outputs(), nodes, graph.tensorValues(), graph.symIntValues());
    }

    private static FxNode switchNode(FxNode node) {
        TrainingMode.Call call = describe(node);
        Map<String, Object> evalArguments = call.getEvalArguments();
        List<FxNode.Input> inputs = node.inputs().stream()
                .map(input -> {
                    if (input.arg() instanceof Operand.Subgraph(FxGraph body)) {
                        return new FxNode.Input(input.name(), new Operand.Subgraph(switchGraph(body)));
                    }
                    Object value = evalArguments.get(input.name());
                    return value == null ? input : new FxNode.Input(input.name(), new Operand.Literal(value));
                })
                .toList();
        String target = call.isBatchCounterUpdate() ? node.target().replace("add_", "add") : node.target();
        return new FxNode(target, inputs, node.outputs(), node.metadata());
    }
}
