package dev.tenon.torch.internal.batch;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.AbstractValue.Count;
import dev.tenon.batch.AbstractValue.Literal;
import dev.tenon.batch.AbstractValue.Sequence;
import dev.tenon.batch.TensorValue;
import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Block;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;

/**
 * A copy of a graph on the heap, with only the shapes of its weights, which outlives the rewrites. Values are numbered.
 * Immutable.
 */
public record GraphSnapshot(Body body, Map<Integer, AbstractValue> constants) {
    /** A graph, a branch or a loop's body. */
    record Body(List<Integer> inputs, List<Operation> operations, List<Integer> outputs) {}

    /** One node. */
    record Operation(
            String kind, @Nullable Schema schema, List<Integer> inputs, List<Integer> outputs, List<Body> bodies) {}

    /** {@code fixedInputs} are the values of the graph's first inputs, if no call changes them or what they hold. */
    public static GraphSnapshot of(Graph graph, List<Handle> fixedInputs) {
        try (Handles handles = new Handles()) {
            Copier copier = new Copier(handles);
            for (int i = 0; i < fixedInputs.size(); i++) {
                copier.addConstant(graph.block().inputs().get(i), fixedInputs.get(i));
            }
            return new GraphSnapshot(copier.copy(graph.block()), copier.constants);
        }
    }

    static AbstractValue describe(@Nullable Object literal) {
        return switch (literal) {
            case Long number -> Count.of(number);
            case Boolean flag -> Count.of(flag);
            case Double _ -> TensorValue.SCALAR;
            case Tensor tensor -> TensorValue.shared(tensor.shape());
            case Boxed.ListOf list -> describe(list.items());
            case Boxed.Tuple tuple -> describe(tuple.items());
            case List<?> items ->
                new Sequence(items.stream().map(GraphSnapshot::describe).toList());
            case String text -> new Literal(text);
            case null -> new Literal(null);
            default -> new Literal(Boxed.Opaque.VALUE);
        };
    }

    private static final class Copier {
        private final Handles handles;
        private final Map<Value, Integer> numbers = new HashMap<>();
        private final Map<Value, Handle> objects = new HashMap<>();
        private final Map<Integer, AbstractValue> constants = new HashMap<>();

        Copier(Handles handles) {
            this.handles = handles;
        }

        Body copy(Block block) {
            List<Operation> operations = new ArrayList<>();
            for (Node node : block.nodes()) {
                if (node.is("prim::Constant")) {
                    try (Handle constant = node.output().constant()) {
                        constants.put(getNumber(node.output()), describeConstant(node.output(), constant));
                    }
                } else if (node.is("prim::GetAttr") && objects.get(node.input(0)) instanceof Handle owner) {
                    addConstant(node.output(), handles.add(Handle.adopt(Jit.attributeOf(owner.address(), node.raw()))));
                } else {
                    operations.add(new Operation(
                            node.kind(),
                            node.kind().startsWith("prim::") ? null : node.schema(),
                            getNumbers(node.inputs()),
                            getNumbers(node.outputs()),
                            node.blocks().stream().map(this::copy).toList()));
                }
            }
            return new Body(getNumbers(block.inputs()), operations, getNumbers(block.outputs()));
        }

        void addConstant(Value value, Handle constant) {
            constants.put(getNumber(value), describeConstant(value, constant));
            if (constant.isObject()) {
                objects.put(value, constant);
            }
        }

        private AbstractValue describeConstant(Value value, @Nullable Handle constant) {
            if (constant == null || constant.isObject()) {
                return new Literal(Boxed.Opaque.VALUE);
            }
            if (constant.isTensor()) {
                return describeTensor(constant);
            }
            TorchType type = value.type();
            if (constant.isNone() || !type.mayHoldTensors()) {
                return describe(constant.read());
            }
            return type.equals(TorchType.listOf(TorchType.TENSOR))
                    ? new Sequence(handles.tensorsIn(constant).stream()
                            .map(Copier::describeTensor)
                            .toList())
                    : new Literal(Boxed.Opaque.VALUE);
        }

        /** A trace does its arithmetic on sizes with int64 tensors of rank 0. */
        private static AbstractValue describeTensor(Handle tensor) {
            List<Long> shape = tensor.shape();
            return shape.isEmpty()
                            && tensor.dtype() == DType.INT64
                            && tensor.isStrided()
                            && tensor.read() instanceof Tensor number
                    ? Count.of(number.getLong())
                    : TensorValue.shared(
                            shape.stream().mapToLong(Long::longValue).toArray());
        }

        private int getNumber(Value value) {
            return numbers.computeIfAbsent(value, _ -> numbers.size());
        }

        private List<Integer> getNumbers(List<Value> values) {
            return values.stream().map(this::getNumber).toList();
        }
    }
}
