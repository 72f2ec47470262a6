package dev.tenon.torch.internal.script;

import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.run.GraphStatistics;
import dev.tenon.torch.internal.script.Attributes.Read;
import dev.tenon.torch.internal.state.StateFlow;
import dev.tenon.torch.internal.state.Values;
import dev.tenon.torch.internal.state.WrittenConstants;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds which methods change their module, and turns what none of them changes into constants.
 *
 * <p>libtorch's own freezing takes every weight for written once a model writes to an input or to a tensor in a list,
 * and it holds the weights a second time.
 */
final class Freezer {
    private static final Set<TorchType.Kind> IMMUTABLE = Set.of(
            TorchType.Kind.BOOL,
            TorchType.Kind.INT,
            TorchType.Kind.FLOAT,
            TorchType.Kind.COMPLEX,
            TorchType.Kind.STRING,
            TorchType.Kind.NONE,
            TorchType.Kind.DEVICE);

    private final Handle module;
    private final List<Graph> graphs;

    private Freezer(Handle module, List<Graph> graphs) {
        this.module = module;
        this.graphs = graphs;
    }

    /**
     * What the methods change.
     *
     * @param changesState for each graph
     * @param written the values that may change in place
     * @param assigned the objects whose attributes may be replaced
     */
    record Changes(
            List<Boolean> changesState, List<Handle> written, List<Handle> assigned, WrittenConstants constants) {}

    /** A call through an interface can be inlined once its receiver has the type of the module that is there. */
    static void inlineEverything(Handle module, List<Graph> graphs) {
        new Freezer(module, graphs).inlineEverything();
    }

    /**
     * @param graphs already inlined
     * @param check gets the graphs without the branches that the module's attributes rule out
     * @param owner takes the handles in the result
     */
    static Changes prepare(
            Handle module,
            List<Graph> graphs,
            boolean freeze,
            GraphStatistics statistics,
            Consumer<List<Graph>> check,
            Handles owner) {
        // What is written can be seen only once the branches for training are gone.
        List<Graph> studied = freeze ? graphs : graphs.stream().map(Graph::copy).toList();
        try {
            Freezer freezer = new Freezer(module, studied);
            boolean sealed = studied.stream()
                    .allMatch(graph -> graph.nodes("prim::CallMethod").isEmpty());
            freezer.freezeScalars(sealed);
            check.accept(studied);
            Set<String> dead = DeadAssignments.find(studied);
            Stream.concat(graphs.stream(), studied.stream())
                    .distinct()
                    .forEach(graph -> DeadAssignments.remove(graph, dead));
            return freezer.freezeWeights(freeze && sealed, statistics, owner);
        } finally {
            if (!freeze) {
                studied.forEach(Graph::close);
            }
        }
    }

    private void inlineEverything() {
        graphs.forEach(Graph::inlineCalls);
        Set<Long> tried = new HashSet<>();
        boolean more = graphs.stream()
                .anyMatch(graph -> !graph.nodes("prim::CallMethod").isEmpty());
        while (more) {
            more = false;
            try (Attributes attributes = new Attributes(module, graphs)) {
                for (Read read : attributes.reads()) {
                    more |= read.fixed() && read.value().isObject() && ContainerCalls.expand(read);
                    Value receiver = read.node().output();
                    boolean called =
                            receiver.uses().stream().anyMatch(use -> use.node().is("prim::CallMethod"));
                    if (read.fixed()
                            && read.value().isObject()
                            && called
                            && tried.add(receiver.raw().address())) {
                        Jit.setTypeOf(receiver.raw(), read.value().address());
                        more = true;
                    }
                }
            }
            graphs.forEach(Graph::inlineCalls);
        }
    }

    /** @param sealed false if code that isn't in the graphs runs too, and might assign to anything but the mode */
    private void freezeScalars(boolean sealed) {
        boolean changed = true;
        // Removing a branch may remove the only assignment to another attribute.
        while (changed) {
            changed = false;
            try (Attributes attributes = new Attributes(module, graphs)) {
                for (Read read : attributes.reads()) {
                    Node node = read.node();
                    boolean immutable =
                            IMMUTABLE.contains(node.output().type().required().kind())
                                    || (node.output().kind() == TorchType.Kind.OPTIONAL
                                            && read.value().isNone());
                    if (read.fixed() && immutable && (sealed || node.attribute().equals("training"))) {
                        changed |= replace(node, read.value());
                    }
                }
            }
            for (Graph graph : graphs) {
                if (changed) {
                    graph.foldConstants(false);
                    graph.removeDeadCode();
                }
            }
        }
    }

    private Changes freezeWeights(boolean freeze, GraphStatistics statistics, Handles owner) {
        try (Attributes attributes = new Attributes(module, graphs);
                Handles scratch = new Handles()) {
            List<StateFlow> flows =
                    graphs.stream().map(graph -> new StateFlow(graph, true)).toList();
            graphs.forEach(statistics::add);
            attributes.reads().stream()
                    .filter(read -> read.node().output().type().mayHoldTensors())
                    .forEach(read -> statistics.add(read.value()));
            Set<Value> written = new HashSet<>();
            Set<Value> assigned = new HashSet<>();
            flows.forEach(flow -> written.addAll(flow.written()));
            flows.forEach(flow -> assigned.addAll(flow.assigned()));
            Changes changes = new Changes(
                    flows.stream().map(StateFlow::changesState).toList(),
                    getValues(written, attributes, owner),
                    getValues(assigned, attributes, owner),
                    new WrittenConstants());
            changes.constants().addAll(written);
            if (freeze && !includesModule(written)) {
                boolean release = readsAllDirectly(attributes.reads());
                unwritten(attributes.reads(), written, scratch).forEach(read -> freeze(read, release, scratch));
            }
            graphs.forEach(Graph::removeDeadCode);
            return changes;
        }
    }

    /** What the module and its attribute reads among {@code sources} hold now. */
    private List<Handle> getValues(Set<Value> sources, Attributes attributes, Handles owner) {
        return Stream.concat(
                        includesModule(sources) ? Stream.of(module) : Stream.empty(),
                        attributes.reads().stream()
                                .filter(read -> sources.contains(read.node().output()))
                                .map(Read::value))
                .map(value -> owner.add(Handle.of(value)))
                .toList();
    }

    private boolean includesModule(Set<Value> sources) {
        return graphs.stream()
                .anyMatch(graph -> sources.contains(graph.block().inputs().getFirst()));
    }

    /** False if a module is passed around, so that its attributes may be read in ways that weren't followed. */
    private boolean readsAllDirectly(List<Read> reads) {
        Stream<Value> modules = Stream.concat(
                graphs.stream().map(graph -> graph.block().inputs().get(0)),
                reads.stream()
                        .filter(read -> read.value().isObject())
                        .map(read -> read.node().output()));
        return reads.stream().allMatch(read -> read.fixed() || !read.value().isObject())
                && modules.flatMap(value -> value.uses().stream())
                        .allMatch(use -> use.index() == 0 && use.node().kind().matches("prim::[GS]etAttr"));
    }

    /** Two attributes may be one list, or views of one storage. */
    private static List<Read> unwritten(List<Read> reads, Set<Value> written, Handles scratch) {
        Set<Long> changing = new HashSet<>();
        for (Read read : reads) {
            if (written.contains(read.node().output())) {
                if (!read.value().isTensor()
                        && !read.value().isList()
                        && !read.value().isDict()) {
                    return List.of();
                }
                changing.addAll(memoryOf(read, scratch));
            }
        }
        return reads.stream()
                .filter(read -> read.fixed() && !read.value().isObject())
                .filter(read ->
                        changing.isEmpty() || memoryOf(read, scratch).stream().noneMatch(changing::contains))
                .toList();
    }

    private static List<Long> memoryOf(Read read, Handles scratch) {
        List<Long> addresses = new ArrayList<>(List.of(read.value().identity()));
        for (Handle tensor : scratch.tensorsIn(read.value())) {
            addresses.add(Values.getMemoryKey(tensor));
        }
        return addresses;
    }

    /** @param release whether to leave the graph the only reference, so that a rewrite frees the weight it replaces */
    private static void freeze(Read read, boolean release, Handles scratch) {
        if (read.value().isTensor()) {
            if (release) {
                Jit.clearAttribute(read.owner().address(), read.node().attribute());
            }
            replace(read.node(), scratch.run("aten::detach", read.value()));
        } else if (read.node().output().type().equals(TorchType.listOf(TorchType.TENSOR))) {
            List<Handle> items = scratch.tensorsIn(read.value()).stream()
                    .map(tensor -> scratch.run("aten::detach", tensor))
                    .toList();
            replace(read.node(), scratch.add(Handle.of(new Boxed.ListOf(TorchType.TENSOR, items))));
        } else if (!read.node().output().type().mayHoldTensors()) {
            replace(read.node(), read.value());
        }
    }

    private static boolean replace(Node read, Handle value) {
        Value constant = Builder.before(read).tryConstant(value);
        if (constant != null) {
            read.replaceWith(constant);
        }
        return constant != null;
    }
}
