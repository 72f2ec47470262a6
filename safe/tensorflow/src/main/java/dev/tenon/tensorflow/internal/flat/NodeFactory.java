package dev.tenon.tensorflow.internal.flat;

import static dev.tenon.raw.tensorflow.CoreApi.TF_TensorType;

import dev.tenon.tensorflow.internal.DataTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.OpDef;

/**
 * Makes the nodes of one model. Asking twice for the same computation gives the same node, so common subexpressions
 * are shared, within a signature and between signatures.
 */
public final class NodeFactory {
    /** TensorFlow calls these stateful, but nothing changes a flat graph's tables. */
    static final Set<String> LOOKUPS = Set.of("LookupTableFindV2", "LookupTableSizeV2");
    /** Their results can be far larger than their inputs, and are better made when they are needed. */
    private static final Set<String> EXPANDING =
            Set.of("Fill", "Tile", "Range", "OneHot", "ScatterNd", "SparseToDense");

    private final Library library;
    private final Map<Node.Definition, Node> known = new HashMap<>();

    public NodeFactory(Library library) {
        this.library = library;
    }

    public Library library() {
        return library;
    }

    public Node node(String name, String op, List<Value> inputs, List<Node> controls, Map<String, AttrValue> attrs) {
        return make(name, op, inputs, controls, attrs, null);
    }

    public Value leaf(String name, String op, Map<String, AttrValue> attrs, Leaf leaf) {
        return make(name, op, List.of(), List.of(), attrs, leaf).output(0);
    }

    public Value input(String name, DataType dtype, Shape shape, Leaf.Input input) {
        return placeholder(name, dtype, shape, input);
    }

    public Value constant(String name, Leaf.Constant constant) {
        if (constant instanceof Leaf.Weight weight) {
            return placeholder(name, DataType.forNumber(TF_TensorType(weight.tensor())), weight.shape(), weight);
        }
        Leaf.Small small = (Leaf.Small) constant;
        DataType dtype = DataType.forNumber(DataTypes.code(small.tensor().dtype()));
        return leaf(name, "Const", Map.of("dtype", Attrs.of(dtype)), small)
                .shaped(Shape.of(small.tensor().shape()));
    }

    private Value placeholder(String name, DataType dtype, Shape shape, Leaf leaf) {
        return leaf(name, "Placeholder", Map.of("dtype", Attrs.of(dtype), "shape", Attrs.of(shape)), leaf)
                .shaped(shape);
    }

    private Node make(
            String name,
            String op,
            List<Value> inputs,
            List<Node> controls,
            Map<String, AttrValue> given,
            @Nullable Leaf leaf) {
        OpDef opDef = library.opDef(op);
        Node.Definition definition = new Node.Definition(
                op, List.copyOf(inputs), List.copyOf(controls), Library.withDefaults(opDef, given), leaf);
        boolean pure = !opDef.getIsStateful() || leaf != null || LOOKUPS.contains(op);
        Node node = pure ? known.get(definition) : null;
        if (node == null) {
            List<DataType> types = Library.types(opDef.getOutputArgList(), definition.attrs());
            boolean constant = leaf == null ? pure && isFoldable(definition, types) : leaf instanceof Leaf.Constant;
            node = new Node(name, definition, types, constant);
            known.put(definition, node);
        }
        return node;
    }

    private boolean isFoldable(Node.Definition node, List<DataType> types) {
        return node.controls().isEmpty()
                && !types.isEmpty()
                && node.inputs().stream().allMatch(Value::isConstant)
                && !EXPANDING.contains(node.op())
                // A rewrite makes one to hide a constant from TensorFlow's optimiser.
                && !node.op().equals("PlaceholderWithDefault")
                && types.stream().allMatch(type -> DataTypes.dtype(type.getNumber()) != null)
                // A call might never end.
                && library.function(node.op()) == null
                && node.attrs().values().stream()
                        .noneMatch(attr -> attr.hasFunc() || attr.getList().getFuncCount() > 0);
    }
}
