package dev.tenon.torch.internal.export;

import dev.tenon.DType;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.archive.FxNode;
import dev.tenon.torch.internal.archive.Operand;
import dev.tenon.torch.internal.archive.Refusals;
import dev.tenon.torch.internal.archive.TensorMeta;
import dev.tenon.torch.internal.boxed.Argument;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.boxed.TorchType.Kind;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/** Translates a call of one of libtorch's operators, by its schema. */
final class OperatorCall {
    private final Scope scope;
    private final FxNode node;
    private final List<@Nullable Object> arguments = new ArrayList<>();
    /** What the export saw of the first result, if that is a tensor. */
    private final @Nullable TensorMeta result;

    private Operator operator;

    private OperatorCall(Scope scope, FxNode node, Operator operator) {
        this.scope = scope;
        this.node = node;
        this.operator = operator;
        this.result = node.outputs().isEmpty()
                ? null
                : scope.graph().tensorOf(node.outputs().get(0));
    }

    static void translate(Scope scope, FxNode node, Operator operator) {
        OperatorCall call = new OperatorCall(scope, node, operator);
        call.bindArguments();
        if (call.result != null) {
            DefaultDtype.apply(scope, node, operator.schema(), call.result, call.arguments);
            call.selectTensorOverload();
        }
        call.keepBoolsWrittenInPlace();
        call.replaceNumbersGivenAsTensors();
        call.emit();
    }

    private void bindArguments() {
        Schema schema = operator.schema();
        for (FxNode.Input input : node.inputs()) {
            if (schema.indexOf(input.name()) < 0) {
                throw Refusals.unsupported(schema.fullName() + " has no argument " + Names.quote(input.name())
                        + " in this libtorch; export with PyTorch 2.10");
            }
        }
        for (Argument formal : schema.arguments()) {
            Operand given = node.argument(formal.name());
            if (given == null && !formal.hasDefault()) {
                throw Refusals.corrupt(schema.fullName() + " lacks its argument '" + formal.name() + "'");
            }
            if (given == null) {
                arguments.add(formal.defaultValue());
            } else if (formal.name().equals("pin_memory")) {
                // Pinned memory needs a GPU, and changes no value.
                arguments.add(false);
            } else if (scope.autocast() && result != null) {
                arguments.add(Autocast.resolve(scope, schema, given, result));
            } else {
                arguments.add(scope.resolve(given));
            }
        }
    }

    /**
     * Python writes {@code x + 1} as {@code add.Tensor}, and wraps the number in a tensor that counts for less in type
     * promotion. The overload that takes a Scalar does the same; where there is none, the number gets the result's dtype.
     */
    private void replaceNumbersGivenAsTensors() {
        List<Argument> formals = operator.schema().arguments();
        List<Integer> numbers = IntStream.range(0, formals.size())
                .filter(i -> formals.get(i).type().required().equals(TorchType.TENSOR))
                .filter(i -> Numbers.isNumber(Numbers.kindOf(arguments.get(i))))
                .boxed()
                .toList();
        if (numbers.isEmpty()) {
            return;
        }
        Operator sibling = numbers.stream().anyMatch(i -> Numbers.kindOf(arguments.get(i)) == Kind.BOOL)
                ? null
                : overloadWith(numbers, TorchType.NUMBER);
        if (sibling != null) {
            operator = sibling;
            return;
        }
        for (int i : numbers) {
            Value tensor = scope.call("prim::NumToTensor.Scalar", arguments.get(i));
            arguments.set(i, result == null ? tensor : scope.call("aten::to.dtype", tensor, result.scalarType()));
        }
    }

    /** {@link DefaultDtype} passes the numbers of {@code torch.where} as tensors. */
    private void selectTensorOverload() {
        if (operator.schema().fullName().startsWith("aten::where.Scalar")
                && arguments.stream().allMatch(argument -> Numbers.kindOf(argument) == Kind.TENSOR)) {
            operator = Operator.named("aten::where.self");
        }
    }

    private @Nullable Operator overloadWith(List<Integer> positions, TorchType type) {
        Schema schema = operator.schema();
        List<TorchType> wanted = new ArrayList<>(typesOf(schema.arguments()));
        positions.forEach(i -> wanted.set(i, type));
        for (Operator other : Operator.overloads(schema.name())) {
            if (typesOf(other.schema().arguments()).equals(wanted)
                    && typesOf(other.schema().returns()).equals(typesOf(schema.returns()))) {
                return other;
            }
        }
        return null;
    }

    /**
     * Where a bool is given for a Scalar and the result is a bool tensor. A graph can pass such a Scalar only as an int,
     * which would make the result one too.
     */
    private List<Integer> boolScalars() {
        List<Argument> formals = operator.schema().arguments();
        return IntStream.range(0, result != null && result.javaType() == DType.BOOL ? formals.size() : 0)
                .filter(i -> formals.get(i).type().required().equals(TorchType.NUMBER))
                .filter(i -> Numbers.kindOf(arguments.get(i)) == Kind.BOOL)
                .boxed()
                .toList();
    }

    /** A result that is written in place can't be cast back afterwards, so the bool is passed as a tensor. */
    private void keepBoolsWrittenInPlace() {
        List<Integer> bools = boolScalars();
        if (!bools.isEmpty() && operator.schema().returns().stream().anyMatch(Argument::written)) {
            operator = Objects.requireNonNullElse(overloadWith(bools, TorchType.TENSOR), operator);
        }
    }

    private void emit() {
        List<Value> results = new ArrayList<>(scope.node(operator, arguments).outputs());
        if (!results.isEmpty() && !boolScalars().isEmpty()) {
            results.set(0, scope.call("aten::to.dtype", results.get(0), ScalarTypes.code(DType.BOOL)));
        }
        scope.defineAll(results.isEmpty() ? List.of() : node.outputs(), results);
    }

    private static List<TorchType> typesOf(List<Argument> arguments) {
        return arguments.stream().map(Argument::type).toList();
    }
}
