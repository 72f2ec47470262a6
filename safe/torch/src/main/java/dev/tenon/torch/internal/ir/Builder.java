package dev.tenon.torch.internal.ir;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.Argument;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/** Adds nodes at one place in a graph, one after another. */
public final class Builder {
    private static final Handle PLACEHOLDER = Handle.allocate(0);

    private final Node following;
    /** The node whose place in the model's source the new ones report when they fail. */
    private final @Nullable Node origin;

    private Builder(Node following, @Nullable Node origin) {
        this.following = following;
        this.origin = origin;
    }

    public static Builder atEndOf(Block block) {
        return new Builder(block.end(), null);
    }

    public static Builder atStartOf(Block block) {
        return new Builder(block.start().next(), null);
    }

    /** For nodes that stand in for an operator's node, or guard it. */
    public static Builder before(Node node) {
        return new Builder(node, node.kind().startsWith("prim::") ? null : node);
    }

    public static Builder after(Node node) {
        return new Builder(node.next(), node.kind().startsWith("prim::") ? null : node);
    }

    /** The same place, for nodes that report another's line of source. */
    public Builder standingIn(Node other) {
        return new Builder(following, other);
    }

    /** A constant for any boxed value. The graph takes its own reference to a handle. */
    public Value constant(@Nullable Object value) {
        try (Handle handle = Handle.of(value)) {
            Value constant = tryConstant(handle);
            if (constant == null) {
                throw new TenonException(ErrorCode.UNSUPPORTED_OPERATION, "libtorch has no constant for " + value);
            }
            return constant;
        }
    }

    /** Null if libtorch has no constant of that kind, as for a module. */
    public @Nullable Value tryConstant(Handle handle) {
        boolean tensor = handle.isTensor();
        Jit.Value raw = Jit.appendConstant(following.graph().raw(), (tensor ? PLACEHOLDER : handle).address());
        if (raw == null) {
            return null;
        }
        raw.node().moveBefore(following.raw());
        Value constant = new Value(following.graph(), raw);
        if (tensor) {
            Jit.replaceTensor(raw.node(), handle.address());
            constant.setType(TorchType.TENSOR);
        }
        return constant;
    }

    /** The first result of an operator such as {@code aten::add.Tensor}. See {@link #node}. */
    public Value call(String operator, @Nullable Object... arguments) {
        return node(Operator.named(operator), Arrays.asList(arguments)).output();
    }

    /**
     * An operator's node. An argument that is not a {@link Value} becomes a constant, a {@code List} a list of the
     * schema's type, and missing trailing ones get their defaults. libtorch picks the overload again, by the types.
     */
    public Node node(Operator operator, List<?> arguments) {
        Schema schema = operator.schema();
        List<?> all = schema.withDefaults(arguments);
        List<Value> inputs = new ArrayList<>();
        TorchType variable = TorchType.ANY;
        for (Argument formal : schema.arguments()) {
            Value input = valueOf(formal.type(), all.get(inputs.size()));
            inputs.add(input);
            if (variable.equals(TorchType.ANY) && isGeneric(formal.type())) {
                variable = formal.type().elements().isEmpty()
                        ? input.type()
                        : input.type().element();
            }
        }
        Node node = bare(schema.name(), inputs);
        for (Argument result : schema.returns()) {
            node.addOutput(substitute(result.type(), variable));
        }
        return node;
    }

    /** A node with no outputs yet. */
    public Node bare(String kind, List<Value> inputs) {
        Node node = new Node(following.graph(), following.graph().raw().create(Jit.symbol(kind), 0));
        if (origin != null) {
            node.raw().cloneFrom(origin.raw());
        }
        node.raw().insertBefore(following.raw());
        inputs.forEach(node::addInput);
        return node;
    }

    /** A list that each run builds anew. */
    public Value list(TorchType element, List<?> items) {
        List<Value> values = items.stream().map(item -> valueOf(element, item)).toList();
        return bare("prim::ListConstruct", values).addOutput(TorchType.listOf(element));
    }

    /** The items of a list, which must have that many. */
    public List<Value> unpack(Value list, int count) {
        Node node = bare("prim::ListUnpack", List.of(list));
        for (int i = 0; i < count; i++) {
            node.addOutput(list.type().element());
        }
        return node.outputs();
    }

    /** A branch. Both sides give the same number of values, of the same types. */
    public List<Value> ifElse(
            Value condition, Function<Builder, List<Value>> then, Function<Builder, List<Value>> otherwise) {
        Node node = bare("prim::If", List.of(condition));
        for (Function<Builder, List<Value>> side : List.of(then, otherwise)) {
            Block block = node.addBlock();
            side.apply(new Builder(block.end(), origin)).forEach(block::addOutput);
        }
        node.blocks().get(0).outputs().forEach(result -> node.addOutput(result.type()));
        return node.outputs();
    }

    /** A branch with one result. */
    public Value choose(Value condition, Function<Builder, Value> then, Function<Builder, Value> otherwise) {
        return ifElse(condition, side -> List.of(then.apply(side)), side -> List.of(otherwise.apply(side)))
                .get(0);
    }

    /** A branch with one side and no result. */
    public void when(Value condition, Consumer<Builder> then) {
        ifElse(
                condition,
                side -> {
                    then.accept(side);
                    return List.of();
                },
                side -> List.of());
    }

    /** A loop that carries one value. The body gets the number of the round and the value, and gives the next. */
    public Value repeat(Value rounds, Value first, LoopBody body) {
        Value always = constant(true);
        Node node = bare("prim::Loop", List.of(rounds, always, first));
        Block block = node.addBlock();
        Value round = block.addInput(TorchType.INT);
        Value next = body.build(new Builder(block.end(), origin), round, block.addInput(first.type()));
        block.addOutput(always);
        block.addOutput(next);
        return node.addOutput(first.type());
    }

    /** See {@link #repeat}. */
    public interface LoopBody {
        Value build(Builder build, Value round, Value carried);
    }

    /** What an optional holds, in a branch where it isn't None. */
    public Value present(Value optional) {
        return bare("prim::unchecked_cast", List.of(optional))
                .addOutput(optional.type().required());
    }

    /** Whether both hold. The second is evaluated only if the first does. */
    public Value and(Value first, Function<Builder, Value> second) {
        return choose(first, second, side -> first);
    }

    /** Fails the run. */
    public void raise(String message) {
        raise(constant(message));
    }

    /** Fails the run, with a message that it has computed. */
    public void raise(Value message) {
        bare("prim::RaiseException", List.of(message, constant("RuntimeError")));
    }

    private Value valueOf(TorchType type, @Nullable Object argument) {
        if (argument instanceof Value value) {
            return value;
        }
        Object items = argument instanceof Boxed.ListOf list ? list.items() : argument;
        if (items instanceof List<?> list && type.required().kind() == TorchType.Kind.LIST) {
            TorchType element = type.required().element();
            if (list.stream().anyMatch(Value.class::isInstance)
                    || element.required().equals(TorchType.TENSOR)) {
                return list(element, list);
            }
        }
        return constant(type.conform(argument));
    }

    private static boolean isGeneric(TorchType type) {
        return type.kind() == TorchType.Kind.VARIABLE
                || type.elements().stream().anyMatch(Builder::isGeneric);
    }

    private static TorchType substitute(TorchType type, TorchType variable) {
        return type.kind() == TorchType.Kind.VARIABLE
                ? variable
                : new TorchType(
                        type.kind(),
                        type.elements().stream()
                                .map(element -> substitute(element, variable))
                                .toList());
    }
}
