package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.expression.Operation.ABS;
import static dev.tenon.executor.expression.Operation.ADD;
import static dev.tenon.executor.expression.Operation.DIVIDE;
import static dev.tenon.executor.expression.Operation.ERF;
import static dev.tenon.executor.expression.Operation.EXP;
import static dev.tenon.executor.expression.Operation.GELU;
import static dev.tenon.executor.expression.Operation.GELU_TANH;
import static dev.tenon.executor.expression.Operation.MAXIMUM;
import static dev.tenon.executor.expression.Operation.MINIMUM;
import static dev.tenon.executor.expression.Operation.MULTIPLY;
import static dev.tenon.executor.expression.Operation.NEGATE;
import static dev.tenon.executor.expression.Operation.SELECT_POSITIVE;
import static dev.tenon.executor.expression.Operation.SIGMOID;
import static dev.tenon.executor.expression.Operation.SILU;
import static dev.tenon.executor.expression.Operation.SQRT;
import static dev.tenon.executor.expression.Operation.SUBTRACT;
import static dev.tenon.executor.expression.Operation.TANH;
import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Layers;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.Value;
import java.util.Arrays;
import java.util.Map;

/** The elementwise operators, on float32. */
final class PointwiseRules {
    /** From here on, mish is the identity in float32. */
    private static final double MISH_LIMIT = 20;

    private PointwiseRules() {}

    static void addTo(Rules rules) {
        Map.of(
                        "neg", NEGATE, "abs", ABS, "sqrt", SQRT, "exp", EXP, "sigmoid", SIGMOID, "silu", SILU, "tanh",
                        TANH, "erf", ERF)
                .forEach((name, operation) ->
                        rules.add(name, call -> call.graph().map(operation, call.self())));
        Map.of("mul multiply", MULTIPLY, "div divide true_divide", DIVIDE, "maximum", MAXIMUM, "minimum", MINIMUM)
                .forEach((names, operation) -> rules.add(names, call -> {
                    require(!call.has("rounding_mode"), "a division without rounding");
                    return call.graph().map(operation, call.getFloatOperands("self", "other"));
                }));
        rules.add("add", call -> addScaled(call, ADD, "self", "other"));
        rules.add("sub", call -> addScaled(call, SUBTRACT, "self", "other"));
        rules.add("rsub", call -> addScaled(call, SUBTRACT, "other", "self"));
        rules.add("pow", call -> Layers.raise(call.graph(), call.self(), call.getDouble("exponent")));
        rules.add("square", call -> Layers.raise(call.graph(), call.self(), 2));
        rules.add("reciprocal", call -> Layers.raise(call.graph(), call.self(), -1));
        rules.add("rsqrt", call -> Layers.raise(call.graph(), call.self(), -0.5));
        rules.add("relu", call -> call.graph().map(MAXIMUM, call.self(), Value.of(0)));
        rules.add("relu6", call -> Layers.clamp(call.graph(), call.self(), 0, 6));
        rules.add(
                "hardtanh",
                call -> Layers.clamp(call.graph(), call.self(), call.getDouble("min_val"), call.getDouble("max_val")));
        rules.add("clamp clip clamp_min clamp_max", call -> {
            require(call.has("min") || call.has("max"), "a limit to clamp to");
            double minimum = call.getDouble("min", Double.NEGATIVE_INFINITY);
            return Layers.clamp(call.graph(), call.self(), minimum, call.getDouble("max", Double.POSITIVE_INFINITY));
        });
        rules.add("hardsigmoid", call -> call.graph().map(MULTIPLY, shiftAndClamp(call), Value.of(1.0 / 6)));
        rules.add(
                "hardswish",
                call -> call.graph()
                        .map(
                                MULTIPLY,
                                call.graph().map(MULTIPLY, call.self(), shiftAndClamp(call)),
                                Value.of(1.0 / 6)));
        rules.add("gelu", call -> {
            String approximation = call.get("approximate", String.class);
            require(approximation.equals("none") || approximation.equals("tanh"), "a known form of GELU");
            return call.graph().map(approximation.equals("none") ? GELU : GELU_TANH, call.self());
        });
        rules.add(
                "leaky_relu",
                call -> Layers.applyLeakyRelu(call.graph(), call.self(), Value.of(call.getDouble("negative_slope"))));
        rules.add("prelu", PointwiseRules::prelu);
        rules.add("elu", call -> {
            require(call.getDouble("scale") == 1 && call.getDouble("input_scale") == 1, "an ELU without scales");
            return Layers.applyElu(call.graph(), call.self(), call.getDouble("alpha"));
        });
        rules.add("mish", PointwiseRules::mish);
        rules.add("glu", PointwiseRules::glu);
        rules.add("where", call -> {
            Value[] sides = call.getFloatOperands("self", "other");
            return call.graph().map(SELECT_POSITIVE, getCondition(call, "condition"), sides[0], sides[1]);
        });
        rules.add("masked_fill", call -> {
            require(call.first().dtype() == DType.FLOAT32, "a float32 tensor to fill");
            Value[] sides = call.getFloatOperands("self", "value");
            require(sides[1].rank() == 0, "a scalar to fill with");
            return call.graph().map(SELECT_POSITIVE, getCondition(call, "mask"), sides[1], sides[0]);
        });
    }

    private static Value addScaled(Call call, Operation operation, String left, String right) {
        Value[] operands = call.getFloatOperands(left, right);
        double alpha = call.getDouble("alpha");
        return call.graph()
                .map(
                        operation,
                        operands[0],
                        alpha == 1 ? operands[1] : call.graph().map(MULTIPLY, operands[1], Value.of(alpha)));
    }

    private static Value shiftAndClamp(Call call) {
        return Layers.clamp(call.graph(), call.graph().map(ADD, call.self(), Value.of(3)), 0, 6);
    }

    private static Value getCondition(Call call, String name) {
        Value condition = call.getValue(name);
        require(condition.dtype() == DType.BOOL, "a bool condition");
        return call.graph().toFloat(condition);
    }

    private static Value prelu(Call call) {
        Value self = call.self();
        Value slopes = call.getValue("weight");
        require(self.rank() > 1 && slopes.rank() <= 1, "a vector of slopes");
        require(
                slopes.elementCount() == 1 || slopes.elementCount() == self.size(1),
                "one slope, or one for each channel");
        int[] shape = new int[self.rank() - 1];
        Arrays.fill(shape, 1);
        return Layers.applyLeakyRelu(call.graph(), self, call.graph().reshape(slopes, Shapes.withSize(shape, 0, -1)));
    }

    /** With {@code n = e^x (e^x + 2)}, {@code tanh(log(1 + e^x))} is {@code n / (n + 2)}. */
    private static Value mish(Call call) {
        GraphBuilder graph = call.graph();
        Value self = call.self();
        Value power = graph.map(EXP, graph.map(MINIMUM, self, Value.of(MISH_LIMIT)));
        Value numerator = graph.map(MULTIPLY, power, graph.map(ADD, power, Value.of(2)));
        return graph.map(MULTIPLY, self, graph.map(DIVIDE, numerator, graph.map(ADD, numerator, Value.of(2))));
    }

    private static Value glu(Call call) {
        GraphBuilder graph = call.graph();
        Value self = call.self();
        int axis = call.getAxis("dim", self.rank());
        int half = self.size(axis) / 2;
        require(2 * half == self.size(axis), "an axis of even size");
        return graph.map(
                MULTIPLY,
                graph.slice(self, axis, 0, half, 1),
                graph.map(SIGMOID, graph.slice(self, axis, half, half, 1)));
    }
}
