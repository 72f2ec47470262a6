package dev.tenon.torch.internal.ir;

import dev.tenon.raw.torch.Jit;
import dev.tenon.raw.torch.Stacks;
import dev.tenon.torch.internal.boxed.NativeErrors;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.TorchRuntime;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jetbrains.annotations.Nullable;

/** A libtorch graph. It owns its blocks, nodes and values, which must not be used once it is closed. */
public final class Graph implements AutoCloseable {
    private @Nullable Jit.Graph raw;

    private Graph(Jit.Graph raw) {
        this.raw = raw;
    }

    public static Graph create() {
        TorchRuntime.start();
        return new Graph(Jit.newGraph());
    }

    /** From the form that {@link #toString} prints. */
    public static Graph parse(String text) {
        Graph graph = create();
        Jit.parseGraph(graph.raw(), text);
        return graph;
    }

    /** A copy of a method's graph, with its calls inlined. */
    public static Graph of(Jit.Method method) {
        return new Graph(explained(() -> Jit.graphOf(method)));
    }

    /** A copy that shares the constants' memory. */
    public Graph copy() {
        return new Graph(Jit.copyGraph(raw()));
    }

    public Block block() {
        return new Block(this, raw().block());
    }

    /** Every node at any depth, each before those in its blocks. Later edits don't change the list. */
    public List<Node> nodes() {
        List<Node> all = new ArrayList<>();
        collect(block(), all);
        return all;
    }

    /** The nodes of some kinds, such as {@code aten::linear}. */
    public List<Node> nodes(String... kinds) {
        Set<String> wanted = Set.of(kinds);
        return nodes().stream().filter(node -> wanted.contains(node.kind())).toList();
    }

    private static void collect(Block block, List<Node> all) {
        for (Node node : block.nodes()) {
            all.add(node);
            node.blocks().forEach(inner -> collect(inner, all));
        }
    }

    /** Adds at the end a copy of a graph that has one output, and returns that. */
    public Value append(Graph callee, List<Value> inputs) {
        Node arguments = Builder.atEndOf(block()).bare("prim::TupleConstruct", inputs);
        Value result = new Value(this, Jit.appendGraph(raw(), callee.raw(), arguments.raw()));
        arguments.destroy();
        return result;
    }

    public void inlineCalls() {
        edit(() -> Jit.inlineCalls(raw()));
    }

    public void removeDeadCode() {
        DeadCode.remove(block());
    }

    /** Folds what depends on constants alone: numbers and branches, and tensors too if asked. */
    public void foldConstants(boolean tensorsToo) {
        ConstantFolder.fold(this, tensorsToo);
    }

    /** A routine that runs the graph as it is now, and outlives it. */
    public Routine compile() {
        return new Routine(explained(() -> Stacks.graphCallable(raw())));
    }

    Jit.Graph raw() {
        if (raw == null) {
            throw new IllegalStateException("This graph is closed");
        }
        return raw;
    }

    private static void edit(Runnable pass) {
        explained(() -> {
            pass.run();
            return pass;
        });
    }

    /** JavaCPP reports a C++ exception as a bare RuntimeException, with its frames in the message. */
    private static <T> T explained(Supplier<T> call) {
        try {
            return call.get();
        } catch (RuntimeException e) {
            throw e.getClass() == RuntimeException.class ? NativeErrors.explain(String.valueOf(e.getMessage())) : e;
        }
    }

    @Override
    public void close() {
        if (raw != null) {
            Jit.dispose(raw);
            raw = null;
        }
    }

    @Override
    public String toString() {
        return raw == null ? "closed graph" : raw.print(false);
    }
}
