package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Arguments;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.FlowRules;
import dev.tenon.torch.internal.batch.GraphSnapshot;
import dev.tenon.torch.internal.batch.TorchBatchAnalysis;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs the batch-axis analysis of one function on a call's flat inputs. Immutable; it holds nothing native. */
final class BatchProof {
    private final GraphSnapshot graph;
    private final List<TensorSpec> specs;
    private final List<Parameter> parameters;
    private final List<String> results;

    /** Call it before the passes change the graph. {@code isStateFixed} if no function of the model changes state. */
    BatchProof(Program program, boolean isStateFixed) {
        graph = GraphSnapshot.of(program.graph(), isStateFixed ? program.state() : List.of());
        specs = program.signature().inputs();
        parameters = program.parameters();
        results = program.results();
    }

    Map<String, String> findObstacles(Arguments arguments, Set<String> batchedInputs) {
        Map<String, Tensor> inputs = new HashMap<>(arguments.nested());
        for (int i = 0; i < specs.size(); i++) {
            if (arguments.values()[i] != null) {
                inputs.put(specs.get(i).name(), arguments.values()[i]);
            }
        }
        List<AbstractValue> values = new ArrayList<>();
        for (Parameter parameter : parameters) {
            String name = parameter.name();
            boolean isGiven = inputs.keySet().stream().anyMatch(key -> key.equals(name) || key.startsWith(name + "."));
            values.add(
                    isGiven || !parameter.hasDefault()
                            ? describe(name, parameter.type(), inputs, batchedInputs)
                            : TorchBatchAnalysis.describeLiteral(parameter.defaultValue()));
        }
        return FlowRules.findObstacles(results, TorchBatchAnalysis.run(graph, values));
    }

    private static AbstractValue describe(
            String name, TorchType declared, Map<String, Tensor> inputs, Set<String> batchedInputs) {
        TorchType type = declared.required();
        if (inputs.get(name) instanceof Tensor tensor) {
            AbstractValue value = AbstractValue.of(tensor, batchedInputs.contains(name));
            return switch (type.kind()) {
                case TENSOR, FLOAT -> value.asTensor();
                case INT, BOOL -> value;
                case LIST ->
                    type.element().equals(TorchType.INT) && value instanceof AbstractValue.Sequence
                            ? value
                            : createMixed(name);
                default -> createMixed(name);
            };
        }
        List<String> keys = inputs.keySet().stream()
                .filter(key -> key.startsWith(name + "."))
                .map(key -> key.substring(name.length() + 1))
                .toList();
        if (keys.isEmpty()) {
            return declared.kind() == TorchType.Kind.OPTIONAL ? new AbstractValue.Literal(null) : createMixed(name);
        }
        if (type.equals(new TorchType(TorchType.Kind.DICT, TorchType.STRING, TorchType.TENSOR))) {
            Map<AbstractValue, AbstractValue> entries = new HashMap<>();
            keys.forEach(key -> entries.put(
                    new AbstractValue.Literal(key),
                    describe(name + "." + key, TorchType.TENSOR, inputs, batchedInputs)));
            return new AbstractValue.Dictionary(entries);
        }
        boolean isList = type.equals(TorchType.listOf(TorchType.TENSOR));
        if (!isList && type.kind() != TorchType.Kind.TUPLE) {
            return createMixed(name);
        }
        List<AbstractValue> items = new ArrayList<>();
        for (int i = 0; i < (isList ? keys.size() : type.elements().size()); i++) {
            items.add(describe(name + "." + i, type.elements().get(isList ? 0 : i), inputs, batchedInputs));
        }
        return new AbstractValue.Sequence(items);
    }

    private static AbstractValue createMixed(String name) {
        return new AbstractValue.Mixed("the type of input " + name);
    }
}
