package dev.tenon.torch.internal.ir;

import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import org.jetbrains.annotations.Nullable;

/** One operation in a graph. */
public record Node(Graph graph, Jit.Node raw) {
    private static final Map<Integer, String> KINDS = new ConcurrentHashMap<>();

    /** Such as {@code aten::add} or {@code prim::If}. */
    public String kind() {
        return KINDS.computeIfAbsent(raw.kind(), Jit::symbolName);
    }

    public boolean is(String kind) {
        return kind().equals(kind);
    }

    /** The overload that the inputs' types select; null for a node that the interpreter runs itself. */
    public @Nullable Schema schema() {
        Jit.Schema schema = raw.maybeSchema();
        return schema == null ? null : Schema.ofOperator(schema);
    }

    public List<Value> inputs() {
        return list(raw.inputCount(), this::input);
    }

    public Value input(int index) {
        return new Value(graph, raw.input(index));
    }

    /** The input that the schema gives this name. */
    public Value input(String argument) {
        return input(Objects.requireNonNull(schema(), this::kind).indexOf(argument));
    }

    public List<Value> outputs() {
        return list(raw.outputCount(), index -> new Value(graph, raw.output(index)));
    }

    /** The first output. */
    public Value output() {
        return new Value(graph, raw.output(0));
    }

    public List<Block> blocks() {
        return list(raw.blockCount(), index -> new Block(graph, raw.block(index)));
    }

    public Block owner() {
        return new Block(graph, raw.owner());
    }

    public Node next() {
        return new Node(graph, raw.next());
    }

    /** The name that a {@code prim::GetAttr} or {@code prim::SetAttr} uses. */
    public String attribute() {
        return Jit.attributeName(raw);
    }

    public boolean isBefore(Node other) {
        return raw.isBefore(other.raw);
    }

    public void addInput(Value value) {
        raw.addInput(value.raw());
    }

    public void replaceInput(int index, Value value) {
        raw.replaceInput(index, value.raw());
    }

    public Value addOutput(TorchType type) {
        Jit.Value output = raw.addOutput();
        Jit.copyType(output, type.prototype());
        return new Value(graph, output);
    }

    public Block addBlock() {
        return new Block(graph, raw.addBlock());
    }

    /** Gives the first output's uses to another value, and removes this node. */
    public void replaceWith(Value value) {
        output().replaceWith(value);
        remove();
    }

    /** Frees a node whose outputs nothing uses, and at once the constants that only it used. */
    public void remove() {
        List<Value> inputs = inputs().stream().distinct().toList();
        destroy();
        for (Value input : inputs) {
            if (input.isConstant() && !input.isUsed()) {
                input.node().destroy();
            }
        }
    }

    /** Frees a node whose outputs nothing uses. */
    public void destroy() {
        raw.destroy();
    }

    private static <T> List<T> list(int count, IntFunction<T> item) {
        List<T> items = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            items.add(item.apply(i));
        }
        return items;
    }

    /** Spelt out, like {@link TorchType#equals}. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Node that && raw.address() == that.raw.address();
    }

    @Override
    public int hashCode() {
        return Long.hashCode(raw.address());
    }
}
