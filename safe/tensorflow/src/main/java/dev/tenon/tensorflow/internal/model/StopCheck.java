package dev.tenon.tensorflow.internal.model;

import dev.tenon.Tensor;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Library;
import dev.tenon.tensorflow.internal.kernel.KernelRegistry;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/**
 * An op, put into the condition of every loop, that fails once its call is cancelled. TensorFlow can't cancel one call,
 * and its own time-outs never fire on the caller's thread; but since a call stays on one thread, the op knows its call.
 */
final class StopCheck {
    /** The prefix of the op's name, and a part of the name of each node that is added. */
    static final String MARK = "TenonStopCheck";

    private static final ScopedValue<Cancellation> CURRENT = ScopedValue.newInstance();

    private StopCheck() {}

    static <T> T during(Cancellation cancellation, Supplier<T> call) {
        return ScopedValue.where(CURRENT, cancellation).call(call::get);
    }

    /** That of the call on this thread. */
    static Cancellation getCancellation() {
        return CURRENT.orElse(Cancellation.NEVER);
    }

    /** The same graph with checks in its loops, apart from those that XLA compiles. */
    static GraphDef addTo(GraphDef graph) {
        Library library = new Library(graph);
        List<NodeDef> all = library.expand(graph.getNodeList()).toList();
        Set<String> conditions = all.stream()
                .filter(node -> node.getOp().equals("While") || node.getOp().equals("StatelessWhile"))
                .map(node -> node.getAttrOrDefault("cond", AttrValue.getDefaultInstance())
                        .getFunc()
                        .getName())
                .collect(Collectors.toSet());
        if (conditions.isEmpty() && all.stream().noneMatch(StopCheck::isLoopCond)) {
            return graph;
        }
        library.calledBy(all.stream().filter(library::isCompiled).toList())
                .forEach(compiled -> conditions.remove(compiled.getSignature().getName()));
        String op = KernelRegistry.registerInternal(MARK, OpDef.newBuilder(), (_, _) -> _ -> check());
        GraphDef.Builder checked = graph.toBuilder();
        for (int i = 0; i < graph.getNodeCount(); i++) {
            NodeDef node = graph.getNode(i);
            if (isLoopCond(node)) {
                // The edge from the predicate puts the check into the loop's frame.
                String name = node.getName() + "/" + MARK;
                checked.addNodeBuilder()
                        .setName(name)
                        .setOp(op)
                        .addInput("^" + Endpoint.parse(node.getInput(0)).node());
                checked.getNodeBuilder(i).addInput("^" + name);
            }
        }
        for (FunctionDef.Builder function : checked.getLibraryBuilder().getFunctionBuilderList()) {
            if (conditions.contains(function.getSignature().getName()) && function.getRetCount() == 1) {
                addTo(function, op);
            }
        }
        return checked.build();
    }

    private static void addTo(FunctionDef.Builder condition, String op) {
        var result = condition.getSignature().getOutputArg(0);
        condition.addNodeDefBuilder().setName(MARK).setOp(op);
        condition
                .addNodeDefBuilder()
                .setName(MARK + "/passed")
                .setOp("Identity")
                .addInput(condition.getRetOrDefault(result.getName(), ""))
                .addInput("^" + MARK)
                .putAttr("T", Attrs.of(result.getType()));
        condition.putRet(result.getName(), MARK + "/passed:output:0");
        condition.getSignatureBuilder().setIsStateful(true);
    }

    private static boolean isLoopCond(NodeDef node) {
        return node.getOp().equals("LoopCond") && node.getInputCount() > 0;
    }

    private static List<Tensor> check() {
        if (CURRENT.isBound() && CURRENT.get().isCancelled()) {
            throw new CancellationException();
        }
        return List.of();
    }
}
