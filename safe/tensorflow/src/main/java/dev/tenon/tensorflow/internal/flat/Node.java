package dev.tenon.tensorflow.internal.flat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;

/** An operation. Nodes that compute the same are the same object; only the knowledge of its shapes can change. */
public final class Node {
    /** All that decides what a node computes. */
    record Definition(
            String op,
            List<Value> inputs,
            List<Node> controls,
            Map<String, AttrValue> attrs,
            @Nullable Leaf leaf) {}

    private final String name;
    private final Definition definition;
    private final List<DataType> types;
    private final boolean constant;
    final Shape[] shapes;

    /** Of the first output; computed on demand. */
    @Nullable
    Magnitudes magnitudes;

    Node(String name, Definition definition, List<DataType> types, boolean constant) {
        this.name = name;
        this.definition = definition;
        this.types = types;
        this.constant = constant;
        this.shapes = new Shape[types.size()];
        Arrays.fill(shapes, Shape.UNKNOWN);
    }

    /** The name in the saved graph, for messages. It need not be unique. */
    public String name() {
        return name;
    }

    public String op() {
        return definition.op();
    }

    public List<Value> inputs() {
        return definition.inputs();
    }

    /** The nodes, such as assertions, that must run first. */
    public List<Node> controls() {
        return definition.controls();
    }

    /** Every attribute, defaults included. */
    public Map<String, AttrValue> attrs() {
        return definition.attrs();
    }

    public @Nullable Leaf leaf() {
        return definition.leaf();
    }

    public List<DataType> types() {
        return types;
    }

    /** Whether its outputs are the same in every call, whether or not they have been computed yet. */
    public boolean isConstant() {
        return constant;
    }

    public Value output(int index) {
        return new Value(this, index);
    }

    List<Node> dependencies() {
        List<Node> nodes = new ArrayList<>(inputs().size() + controls().size());
        for (Value input : inputs()) {
            nodes.add(input.node());
        }
        nodes.addAll(controls());
        return nodes;
    }

    @Override
    public String toString() {
        return op() + " " + name;
    }
}
