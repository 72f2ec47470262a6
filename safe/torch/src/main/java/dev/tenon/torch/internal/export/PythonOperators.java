package dev.tenon.torch.internal.export;

import static dev.tenon.torch.internal.boxed.TorchType.BOOL;
import static dev.tenon.torch.internal.boxed.TorchType.FLOAT;
import static dev.tenon.torch.internal.boxed.TorchType.INT;

import dev.tenon.support.Names;
import dev.tenon.torch.internal.archive.FxNode;
import dev.tenon.torch.internal.archive.Refusals;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.export.Targets.Translation;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Python's own operators and functions, on sizes and on numbers taken from tensors. */
final class PythonOperators {
    static final Map<String, Translation> ALL = new HashMap<>();

    /** Both operands have the same type, int or float. */
    private interface Binary {
        Value apply(Builder builder, Value left, Value right);
    }

    private interface Unary {
        Value apply(Builder builder, Value operand);
    }

    static {
        for (String name : List.of("add", "sub", "mul", "eq", "ne", "lt", "le", "gt", "ge")) {
            binary("_operator." + name, typed("aten::" + name));
        }
        // A bool takes part as an int, and the result is converted back.
        for (String name : List.of("and_", "or_", "xor", "lshift", "rshift")) {
            String operator = "aten::__" + name.replace("_", "") + "__.int";
            binary(
                    "_operator." + name,
                    (b, x, y) -> b.call(operator, Numbers.convert(b, x, INT), Numbers.convert(b, y, INT)));
        }
        binary("torch.sym_max", typed("prim::max"));
        binary("torch.sym_min", typed("prim::min"));
        binary("_operator.truediv", (b, x, y) -> typed("aten::div").apply(b, x, nonZero(b, y)));
        binary("_operator.floordiv", PythonOperators::floorDivide);
        binary("_operator.mod", PythonOperators::modulo);
        binary("_operator.pow", typed("aten::pow"));

        for (String name : List.of("_operator.pos", "math.trunc", "torch.sym_int", "torch.sym_float")) {
            // The conversion to the result's sort does the work.
            unary(name, (b, x) -> x);
        }
        unary("_operator.neg", typedUnary("aten::neg"));
        unary("_operator.abs", typedUnary("prim::abs"));
        unary("math.floor", typedUnary("aten::floor"));
        unary("math.ceil", typedUnary("aten::ceil"));
        unary("torch.sym_sqrt", typedUnary("aten::sqrt"));
        unary("torch._sym_sqrt", typedUnary("aten::sqrt"));
        unary("torch.sym_not", PythonOperators::not);
        unary("_operator.not_", PythonOperators::not);
        ALL.put("torch.sym_ite", PythonOperators::choose);

        // These do the same for plain sizes, but through the dispatcher, and the rewrites don't know them.
        ALL.put("aten::sym_size.int", renamed("aten::size.int"));
        ALL.put("aten::sym_numel", renamed("aten::numel"));
    }

    private PythonOperators() {}

    private static void binary(String target, Binary function) {
        ALL.put(target, (scope, node) -> {
            List<Value> operands = widened(scope, node, 0, 1);
            scope.defineAll(node.outputs(), List.of(function.apply(scope.builder(), operands.get(0), operands.get(1))));
        });
    }

    private static void unary(String target, Unary function) {
        ALL.put(
                target,
                (scope, node) -> scope.defineAll(
                        node.outputs(),
                        List.of(function.apply(
                                scope.builder(), widened(scope, node, 0, 0).get(0)))));
    }

    private static Binary typed(String operator) {
        return (builder, left, right) -> builder.call(operator + "." + left.type(), left, right);
    }

    private static Unary typedUnary(String operator) {
        return (builder, operand) -> builder.call(operator + "." + operand.type(), operand);
    }

    private static Translation renamed(String operator) {
        return (scope, node) -> OperatorCall.translate(scope, node, Operator.named(operator));
    }

    /** The arguments from {@code first} to {@code last}, as floats if any is one and otherwise as ints. */
    private static List<Value> widened(Scope scope, FxNode node, int first, int last) {
        List<Value> operands = IntStream.rangeClosed(first, last)
                .mapToObj(position -> scope.value(node.argument(position)))
                .toList();
        if (!operands.stream().map(Value::kind).allMatch(Numbers::isReal)) {
            throw Refusals.unsupported(Names.quote(node.target()) + " is applied to something other than numbers");
        }
        TorchType type = operands.stream().map(Value::type).anyMatch(FLOAT::equals) ? FLOAT : INT;
        return operands.stream()
                .map(operand -> Numbers.convert(scope.builder(), operand, type))
                .toList();
    }

    private static Value floorDivide(Builder builder, Value left, Value right) {
        return typed("aten::floordiv").apply(builder, left, nonZero(builder, right));
    }

    /** The result has the divisor's sign. libtorch's own remainder of ints would trap on the smallest one. */
    private static Value modulo(Builder builder, Value left, Value right) {
        if (left.type().equals(FLOAT)) {
            return builder.call("aten::remainder.float", left, nonZero(builder, right));
        }
        return builder.call(
                "aten::sub.int", left, builder.call("aten::mul.int", floorDivide(builder, left, right), right));
    }

    private static Value nonZero(Builder builder, Value divisor) {
        if (!(divisor.literal() instanceof Number number) || number.doubleValue() == 0) {
            builder.when(not(builder, divisor), zero -> zero.raise("ZeroDivisionError: division by zero"));
        }
        return divisor;
    }

    private static Value not(Builder builder, Value operand) {
        return builder.call("aten::__not__", Numbers.convert(builder, operand, BOOL));
    }

    private static void choose(Scope scope, FxNode node) {
        Builder builder = scope.builder();
        Value condition = Numbers.convert(builder, scope.value(node.argument(0)), BOOL);
        List<Value> sides = widened(scope, node, 1, 2);
        scope.defineAll(
                node.outputs(), List.of(builder.choose(condition, then -> sides.get(0), otherwise -> sides.get(1))));
    }
}
