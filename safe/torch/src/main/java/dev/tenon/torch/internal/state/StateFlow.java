package dev.tenon.torch.internal.state;

import dev.tenon.torch.internal.boxed.Argument;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.AliasAnalysis;
import dev.tenon.torch.internal.ir.Block;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** Follows a module's attributes and a graph's constants through the graph, to find those that it may change. When in doubt, it may. */
public final class StateFlow {
    private static final Set<String> NEW_CONTAINERS =
            Set.of("prim::ListConstruct", "prim::DictConstruct", "prim::CreateObject");
    private static final Set<String> UNSEEN_CODE = Set.of(
            "prim::CallMethod", "prim::CallFunction", "prim::Enter", "prim::Exit", "prim::fork", "prim::PythonOp");

    private final List<Node> nodes;
    /** For each value, the attribute reads and constants that it may be, view or contain. The module stands for itself. */
    private final Map<Value, Set<Value>> sources = new HashMap<>();
    /** The module, and what is read straight from it. */
    private final Set<Value> direct = new HashSet<>();

    private final Set<Value> written = new HashSet<>();
    private final Set<Value> assigned = new HashSet<>();
    /** For each local container that is stored into, the values that may be another name for it or hold it. */
    private final Map<Value, List<Value>> holders = new HashMap<>();

    private @Nullable AliasAnalysis aliases;
    private boolean changesState;
    private boolean grew;

    /** @param hasModule whether the graph's first input is its module */
    public StateFlow(Graph graph, boolean hasModule) {
        nodes = graph.nodes();
        if (hasModule) {
            Value self = graph.block().inputs().getFirst();
            direct.add(self);
            flow(Set.of(self), self);
        }
        // Only loops and containers carry anything back to an earlier node.
        do {
            grew = false;
            nodes.forEach(this::visit);
        } while (grew);
    }

    public boolean changesState() {
        return changesState;
    }

    /** The reads whose values may change in place. An assignment to an attribute doesn't change its old value. */
    public Set<Value> written() {
        return written;
    }

    /** The module and the reads of objects whose own attributes may be replaced. */
    public Set<Value> assigned() {
        return assigned;
    }

    /** Whether a node runs TorchScript or C++ code that has no schema. */
    public static boolean runsUnseenCode(Node node) {
        return UNSEEN_CODE.contains(node.kind());
    }

    private void visit(Node node) {
        if (node.is("prim::GetAttr") && direct.contains(node.input(0))) {
            direct.add(node.output());
            flow(Set.of(node.output()), node.output());
        } else if (node.is("prim::Constant") && node.output().type().mayHoldTensors()) {
            // Tracing makes a constant of a tensor that is neither a parameter nor a buffer, even if it is written.
            flow(Set.of(node.output()), node.output());
        } else if (node.is("prim::If")) {
            node.blocks().forEach(block -> flowEach(block.outputs(), 0, node.outputs(), 0));
        } else if (node.is("prim::Loop")) {
            Block body = node.blocks().get(0);
            flowEach(node.inputs(), 2, body.inputs(), 1);
            flowEach(body.outputs(), 1, body.inputs(), 1);
            flowEach(body.inputs(), 1, node.outputs(), 0);
        } else if (node.inputs().stream().anyMatch(sources::containsKey)) {
            visitOperator(node);
        }
    }

    private void visitOperator(Node node) {
        Set<Value> given = sourcesOf(node.inputs());
        if (node.is("prim::SetAttr")) {
            store(node.input(0), sourcesOf(List.of(node.input(1))), false);
        } else if (runsUnseenCode(node)) {
            write(given);
        } else if (Effects.isOpaque(node)) {
            // A custom operator's schema declares its writes to tensors, but not those to an object of its own library.
            write(sourcesOf(node.inputs().stream()
                    .filter(input -> input.kind() == TorchType.Kind.OBJECT)
                    .toList()));
        } else if (node.is("aten::set_") || node.is("aten::set_data")) {
            // The first argument becomes a view of the second.
            write(given);
        }
        for (Value target : Effects.writes(node)) {
            if (Effects.writesTensors(node, target)) {
                write(sourcesOf(List.of(target)));
            } else {
                store(target, given, true);
            }
        }
        Set<Value> shared = sourcesOf(Effects.sharedWithOutputs(node));
        node.outputs().forEach(output -> flow(shared, output));
    }

    /** Something is put into, or taken out of, a list, dict or object. */
    private void store(Value container, Set<Value> items, boolean inPlace) {
        if (isLocal(container) || !sources.containsKey(container)) {
            if (!items.isEmpty()) {
                holders.computeIfAbsent(container, this::findHolders).forEach(holder -> flow(items, holder));
            }
        } else {
            changesState = true;
            // What is stored may be written later, by any method, under its new name.
            write(items);
            if (inPlace || !direct.contains(container)) {
                write(sourcesOf(List.of(container)));
            } else {
                assigned.add(container);
            }
        }
    }

    private static boolean isLocal(Value container) {
        Node origin = container.node();
        Schema schema = origin.kind().startsWith("prim::") ? null : origin.schema();
        return NEW_CONTAINERS.contains(origin.kind())
                || (schema != null && schema.returns().stream().noneMatch(Argument::aliased));
    }

    private List<Value> findHolders(Value container) {
        if (aliases == null) {
            aliases = new AliasAnalysis(container.graph());
        }
        return aliases.findHolders(container).stream()
                .filter(holder -> !direct.contains(holder))
                .toList();
    }

    private void write(Set<Value> reads) {
        changesState |= !reads.isEmpty();
        written.addAll(reads);
    }

    private Set<Value> sourcesOf(List<Value> values) {
        Set<Value> all = new HashSet<>();
        values.forEach(value -> all.addAll(sources.getOrDefault(value, Set.of())));
        return all;
    }

    private void flowEach(List<Value> from, int fromStart, List<Value> to, int toStart) {
        List<Value> targets = to.subList(toStart, to.size());
        for (int i = 0; i < targets.size(); i++) {
            flow(sourcesOf(List.of(from.get(fromStart + i))), targets.get(i));
        }
    }

    private void flow(Set<Value> reads, Value target) {
        if (!reads.isEmpty() && isMutable(target.type())) {
            grew |= sources.computeIfAbsent(target, _ -> new HashSet<>()).addAll(reads);
        }
    }

    private static boolean isMutable(TorchType type) {
        return type.mayHoldTensors()
                || type.kind() == TorchType.Kind.LIST
                || type.kind() == TorchType.Kind.DICT
                || type.elements().stream().anyMatch(StateFlow::isMutable);
    }
}
