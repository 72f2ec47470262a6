package dev.tenon.torch.internal.ir;

import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The body of a graph, a branch or a loop. */
public record Block(Graph graph, Jit.Block raw) {
    public List<Value> inputs() {
        return start().outputs();
    }

    public List<Value> outputs() {
        return end().inputs();
    }

    public Value addInput(TorchType type) {
        return start().addOutput(type);
    }

    /** Removes an input that nothing uses. */
    public void removeInput(int index) {
        raw.inputNode().eraseOutput(index);
    }

    public void addOutput(Value value) {
        end().addInput(value);
    }

    /** The nodes directly in this block. Later edits don't change the list. */
    public List<Node> nodes() {
        List<Node> nodes = new ArrayList<>();
        long end = raw.outputNode().address();
        for (Jit.Node node = raw.inputNode().next(); node.address() != end; node = node.next()) {
            nodes.add(new Node(graph, node));
        }
        return nodes;
    }

    /** The branch or loop that this is part of; null for the graph's own block. */
    public @Nullable Node owner() {
        Jit.Node owner = raw.owner();
        return owner == null ? null : new Node(graph, owner);
    }

    Node start() {
        return new Node(graph, raw.inputNode());
    }

    /** The {@code prim::Return} whose inputs are the outputs. */
    public Node end() {
        return new Node(graph, raw.outputNode());
    }

    /** Spelt out, like {@link TorchType#equals}. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Block that && raw.address() == that.raw.address();
    }

    @Override
    public int hashCode() {
        return Long.hashCode(raw.address());
    }
}
