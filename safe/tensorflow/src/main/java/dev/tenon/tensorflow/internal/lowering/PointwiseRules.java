package dev.tenon.tensorflow.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Layers;
import dev.tenon.executor.graph.Value;
import java.util.Map;

/** The elementwise ops, on float32. */
final class PointwiseRules {
    private static final Map<String, Operation> DIRECT = Map.ofEntries(
            Map.entry("Add AddV2", Operation.ADD),
            Map.entry("Sub", Operation.SUBTRACT),
            Map.entry("Mul", Operation.MULTIPLY),
            Map.entry("RealDiv Div", Operation.DIVIDE),
            Map.entry("Maximum", Operation.MAXIMUM),
            Map.entry("Minimum", Operation.MINIMUM),
            Map.entry("Neg", Operation.NEGATE),
            Map.entry("Abs", Operation.ABS),
            Map.entry("Sqrt", Operation.SQRT),
            Map.entry("Exp", Operation.EXP),
            Map.entry("Sigmoid", Operation.SIGMOID),
            Map.entry("Tanh", Operation.TANH),
            Map.entry("Erf", Operation.ERF),
            Map.entry("Erfc", Operation.ERFC));

    private PointwiseRules() {}

    static void addTo(Rules rules) {
        DIRECT.forEach((ops, operation) -> rules.add(
                ops,
                call -> call.graph()
                        .map(operation, call.getValues(call.operands().size()).toArray(Value[]::new))));
        Map.of("Square", 2.0, "Reciprocal Inv", -1.0, "Rsqrt", -0.5)
                .forEach((ops, exponent) ->
                        rules.add(ops, call -> Layers.raise(call.graph(), call.getValue(0), exponent)));
        rules.add("Pow", call -> {
            // A root differs from the power at -infinity.
            require(call.getScalar(1) % 1 == 0, "a whole exponent");
            return Layers.raise(call.graph(), call.getValue(0), call.getScalar(1));
        });
        rules.add(
                "SquaredDifference",
                call -> Layers.raise(
                        call.graph(), call.graph().map(Operation.SUBTRACT, call.getValue(0), call.getValue(1)), 2));
        rules.add("Relu", call -> call.graph().map(Operation.MAXIMUM, call.getValue(0), Value.of(0)));
        rules.add("Relu6", call -> Layers.clamp(call.graph(), call.getValue(0), 0, 6));
        rules.add(
                "LeakyRelu",
                call -> Layers.applyLeakyRelu(
                        call.graph(),
                        call.getValue(0),
                        Value.of(call.getAttribute("alpha").getF())));
        rules.add("Elu", call -> Layers.applyElu(call.graph(), call.getValue(0), 1));
        rules.add("BiasAdd", call -> {
            call.requireChannelsLast();
            Value value = call.getValue(0);
            Value bias = call.getValue(1);
            require(
                    value.rank() > 1 && bias.rank() == 1 && bias.size(0) == value.size(-1),
                    "one bias for each channel");
            return call.graph().map(Operation.ADD, value, bias);
        });
        rules.add("SelectV2", call -> {
            GraphBuilder graph = call.graph();
            require(call.operands().get(1).dtype() == DType.FLOAT32, "float32 values to select from");
            return graph.map(
                    Operation.SELECT_POSITIVE, graph.toFloat(call.getValue(0)), call.getValue(1), call.getValue(2));
        });
    }
}
