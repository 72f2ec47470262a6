package dev.tenon.torch.internal.guard;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.Set;

/**
 * Makes an error of each integer division that libtorch hands to the CPU unchecked, where it would end the process
 * with SIGFPE: the lowest integer over -1, and Python's {@code %} by 0.
 */
final class DivisionGuard {
    private static final String OVERFLOW = "integer overflow: the lowest integer can't be divided by -1";
    private static final Set<String> OF_NUMBERS =
            Set.of("aten::floordiv", "aten::remainder", "aten::divmod", "aten::__round_to_zero_floordiv", "aten::gcd");
    private static final Set<String> TRUNCATING = Set.of("aten::div", "aten::div_", "aten::divide", "aten::divide_");
    private static final Set<String> MULTIPLES = Set.of("aten::lcm", "aten::lcm_");

    private DivisionGuard() {}

    static void add(Graph graph) {
        for (Node node : graph.nodes()) {
            if (OF_NUMBERS.contains(node.kind()) && mayBeInt(node.input(0)) && mayBeInt(node.input(1))) {
                guardNumbers(node);
            } else if (MULTIPLES.contains(node.kind()) || (TRUNCATING.contains(node.kind()) && mayTruncate(node))) {
                guardTensors(node);
            }
        }
    }

    private static boolean mayBeInt(Value value) {
        return value.kind() == TorchType.Kind.INT || value.kind() == TorchType.Kind.NUMBER;
    }

    private static boolean mayTruncate(Node node) {
        Schema schema = node.schema();
        if (schema == null || schema.indexOf("rounding_mode") < 0) {
            return false;
        }
        Value mode = node.input("rounding_mode");
        boolean harmless = node.input(1).literal() instanceof Number divisor && divisor.doubleValue() > 0;
        return !harmless && (!mode.isConstant() || "trunc".equals(mode.literal()));
    }

    private static void guardNumbers(Node node) {
        Value dividend = node.input(0);
        Value divisor = node.input(1);
        Builder build = Builder.before(node);
        if (node.is("aten::gcd")) {
            for (Value operand : node.inputs()) {
                build.when(equal(build, operand, Long.MIN_VALUE), lowest -> lowest.raise(OVERFLOW));
            }
        } else if (!(divisor.literal() instanceof Long known && known > 0)) {
            build.when(equal(build, divisor, 0), zero -> zero.raise("integer division or modulo by zero"));
            Value overflows = build.and(equal(build, divisor, -1), then -> equal(then, dividend, Long.MIN_VALUE));
            build.when(overflows, then -> then.raise(OVERFLOW));
        }
    }

    private static Value equal(Builder build, Value number, long other) {
        return build.call("aten::eq.int", number, other);
    }

    /** Narrower integers are divided as ints, which have room for the result. */
    private static void guardTensors(Node node) {
        Builder build = Builder.before(node);
        Value common = build.call("aten::result_type.Tensor", node.input(0), node.input(1));
        guardTensors(build, node, common, DType.INT32, Integer.MIN_VALUE);
        guardTensors(build, node, common, DType.INT64, Long.MIN_VALUE);
    }

    private static void guardTensors(Builder outer, Node node, Value common, DType dtype, long lowest) {
        outer.when(equal(outer, common, ScalarTypes.code(dtype)), build -> {
            Value first = matches(build, node.input(0), common, lowest);
            Value overflows = MULTIPLES.contains(node.kind())
                    ? build.call("aten::logical_or", first, matches(build, node.input(1), common, lowest))
                    : build.call("aten::logical_and", first, matches(build, node.input(1), common, -1));
            build.when(
                    build.call("aten::Bool.Tensor", build.call("aten::any", overflows)), then -> then.raise(OVERFLOW));
        });
    }

    private static Value matches(Builder build, Value operand, Value dtype, long number) {
        Value tensor =
                operand.kind() == TorchType.Kind.TENSOR ? operand : build.call("prim::NumToTensor.Scalar", operand);
        return build.call("aten::eq.Scalar", build.call("aten::to.dtype", tensor, dtype), number);
    }
}
