package dev.tenon.torch.internal.export;

import dev.tenon.support.Names;
import dev.tenon.torch.internal.archive.FxGraph;
import dev.tenon.torch.internal.archive.FxNode;
import dev.tenon.torch.internal.archive.Operand;
import dev.tenon.torch.internal.archive.Refusals;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/** The translation of one graph or subgraph: where its nodes go, and the value behind each of its names. */
final class Scope {
    private final FxGraph graph;
    private final Builder builder;
    private final boolean autocast;
    private final Map<String, Value> values = new HashMap<>();

    Scope(FxGraph graph, Builder builder, boolean autocast) {
        this.graph = graph;
        this.builder = builder;
        this.autocast = autocast;
    }

    /** Adds a subgraph's nodes at the builder's place, and returns its results. */
    static List<Value> inline(FxGraph graph, Builder builder, boolean autocast, List<Value> inputs) {
        if (graph.inputs().size() != inputs.size()) {
            throw Refusals.corrupt("a subgraph takes " + graph.inputs().size() + " values, but gets " + inputs.size());
        }
        Scope scope = new Scope(graph, builder, autocast);
        for (int i = 0; i < inputs.size(); i++) {
            scope.define(graph.inputs().get(i), inputs.get(i));
        }
        scope.translateNodes();
        return scope.values(graph.outputs());
    }

    FxGraph graph() {
        return graph;
    }

    Builder builder() {
        return builder;
    }

    /** Whether this is inside a region where autocast is on. */
    boolean autocast() {
        return autocast;
    }

    void translateNodes() {
        for (FxNode node : graph.nodes()) {
            Objects.requireNonNull(Targets.translation(node.target())).apply(this, node);
        }
    }

    /** Gives a result its value: a list is unpacked, and a number becomes the sort that the export says it is. */
    void define(Operand result, Value value) {
        if (result instanceof Operand.Ref ref) {
            values.put(
                    ref.name(),
                    switch (ref.sort()) {
                        case TENSOR -> value.kind() == TorchType.Kind.OPTIONAL ? unwrap(value) : value;
                        case INT -> Numbers.convert(builder, value, TorchType.INT);
                        case FLOAT -> Numbers.convert(builder, value, TorchType.FLOAT);
                        case BOOL -> Numbers.convert(builder, value, TorchType.BOOL);
                    });
        } else if (result instanceof Operand.Items list) {
            if (value.kind() != TorchType.Kind.LIST) {
                throw Refusals.corrupt("a result of type " + value.type() + " is taken for a list");
            }
            defineAll(list.items(), builder.unpack(value, list.items().size()));
        }
    }

    void defineAll(List<Operand> results, List<Value> computed) {
        if (results.size() != computed.size()) {
            throw Refusals.corrupt("a node names " + results.size() + " results, but has " + computed.size());
        }
        for (int i = 0; i < results.size(); i++) {
            define(results.get(i), computed.get(i));
        }
    }

    /** A {@link Value} for a name, a boxed value for a literal, or a {@code List} of these. */
    @Nullable
    Object resolve(Operand operand) {
        if (operand instanceof Operand.Literal literal) {
            return literal.value();
        }
        if (operand instanceof Operand.Items list) {
            List<@Nullable Object> items = new ArrayList<>();
            list.items().forEach(item -> items.add(resolve(item)));
            return items;
        }
        return value(operand);
    }

    Value value(Operand operand) {
        if (operand instanceof Operand.Literal literal) {
            return builder.constant(literal.value());
        }
        if (operand instanceof Operand.Ref ref) {
            Value value = values.get(ref.name());
            if (value == null) {
                throw Refusals.corrupt(Names.quote(ref.name()) + " is used, but never computed");
            }
            return value;
        }
        throw operand instanceof Operand.Foreign foreign
                ? Refusals.unsupported(
                        "an argument of the kind " + Names.quote(foreign.description()) + " needs Python")
                : Refusals.corrupt("a list or a subgraph stands where a single value belongs");
    }

    Value tensor(Operand operand) {
        return requireTensor(value(operand));
    }

    static Value requireTensor(Value value) {
        if (value.kind() != TorchType.Kind.TENSOR) {
            throw Refusals.corrupt("a value of type " + value.type() + " stands where a tensor belongs");
        }
        return value;
    }

    /** With lists flattened. */
    List<Value> values(List<Operand> operands) {
        return operands.stream().flatMap(Operand::leaves).map(this::value).toList();
    }

    /** Like {@link Builder#call}, for arguments that come from the file. */
    Value call(String operator, @Nullable Object... arguments) {
        return node(Operator.named(operator), Arrays.asList(arguments)).output();
    }

    /** Like {@link Builder#node}, but each argument is converted as Python would, or refused. */
    Node node(Operator operator, List<?> arguments) {
        Schema schema = operator.schema();
        List<@Nullable Object> fitted = new ArrayList<>();
        for (Object argument : schema.withDefaults(arguments)) {
            fitted.add(Coercions.fit(builder, schema, schema.arguments().get(fitted.size()), argument));
        }
        Node node = builder.node(operator, fitted);
        if (node.schema() == null) {
            throw Refusals.unsupported("libtorch can't call " + schema.fullName() + " with arguments of the types "
                    + node.inputs().stream().map(Value::type).toList());
        }
        return node;
    }

    private Value unwrap(Value optional) {
        return builder.bare("aten::_unwrap_optional", List.of(optional))
                .addOutput(optional.type().element());
    }
}
