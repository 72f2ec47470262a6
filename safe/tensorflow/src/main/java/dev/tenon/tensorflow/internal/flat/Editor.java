package dev.tenon.tensorflow.internal.flat;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.OpArguments;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.OpDef;

/** Makes the nodes that take the place of one node. They get its name, so that errors still point into the model. */
public final class Editor {
    private final NodeFactory nodes;
    private final String name;
    private final Map<Value, Integer> uses;

    public Editor(NodeFactory nodes, String name) {
        this(nodes, name, Map.of());
    }

    Editor(NodeFactory nodes, String name, Map<Value, Integer> uses) {
        this.nodes = nodes;
        this.name = name;
        this.uses = uses;
    }

    /** How many inputs and outputs of the graph are this value. It may err upwards. */
    public int uses(Value value) {
        return uses.getOrDefault(value, 1);
    }

    public Value op(String op, Value... inputs) {
        return op(op, Map.of(), List.of(inputs));
    }

    public Value op(String op, Map<String, AttrValue> attrs, List<Value> inputs) {
        return node(op, attrs, inputs, List.of()).output(0);
    }

    /** Attributes that follow from the inputs, such as {@code T} and {@code N}, need not be given. */
    public Node node(String op, Map<String, AttrValue> attrs, List<Value> inputs, List<Node> controls) {
        Map<String, AttrValue> all = new HashMap<>(attrs);
        List<OpDef.ArgDef> arguments = nodes.library().opDef(op).getInputArgList();
        int at = 0;
        // The first list takes all the inputs that the single arguments leave.
        int spare = inputs.size()
                - (int) arguments.stream()
                        .filter(argument -> !OpArguments.isList(argument))
                        .count();
        for (OpDef.ArgDef argument : arguments) {
            int count = OpArguments.isList(argument) ? spare : 1;
            List<DataType> types =
                    inputs.subList(at, at + count).stream().map(Value::dtype).toList();
            // An argument names only the attributes that it has; the rest land on the empty name.
            all.put(argument.getNumberAttr(), Attrs.of(count));
            all.put(argument.getTypeListAttr(), Attrs.types(types));
            types.forEach(type -> all.put(argument.getTypeAttr(), Attrs.of(type)));
            spare = OpArguments.isList(argument) ? 0 : spare;
            at += count;
        }
        all.remove("");
        return nodes.node(name, op, inputs, controls, all);
    }

    /** The same op and attributes as {@code like}, on other inputs. */
    public Value like(Value like, List<Value> inputs) {
        return op(like.node().op(), like.node().attrs(), inputs);
    }

    public Value constant(Tensor tensor) {
        return nodes.constant(name, new Leaf.Small(tensor));
    }

    /** An {@code int32} vector. */
    public Value ints(long... values) {
        return constant(Tensor.of(values).cast(DType.INT32));
    }

    public Value input(DataType dtype, Shape shape, Leaf.Input input) {
        return nodes.input(name, dtype, shape, input);
    }

    /** The shape must be a {@linkplain Shape#isReshapeTarget target}. */
    public Value reshape(Value value, Shape shape) {
        if (value.shape().equals(shape)) {
            return value;
        }
        return value.is("Reshape") && keepsCount(value, shape)
                ? reshape(value.input(0), shape)
                : op("Reshape", value, ints(shape.dims())).shaped(shape);
    }

    /** Skipping a reshape must not let through a number of elements that it would have refused. */
    private static boolean keepsCount(Value inner, Shape outer) {
        Shape source = inner.input(0).shape();
        long[] target = inner.input(1).ints();
        Shape middle = Shape.orUnknown(target);
        if (!middle.isReshapeTarget()) {
            return false;
        }
        return middle.varying() == 0
                ? middle.size() == source.size() || middle.size() == outer.size()
                : source.knownSize() % middle.knownSize() == 0 || outer.knownSize() % middle.knownSize() == 0;
    }

    public Value concat(List<Value> values, int axis) {
        List<Value> inputs = new ArrayList<>(values);
        inputs.add(constant(Tensor.scalar(axis)));
        return values.size() == 1 ? values.get(0) : op("ConcatV2", Map.of(), inputs);
    }

    public Value cast(Value value, DataType dtype) {
        return value.dtype() == dtype
                ? value
                : op("Cast", Map.of("DstT", Attrs.of(dtype)), List.of(value)).shaped(value.shape());
    }
}
