package dev.tenon.tensorflow.internal.lowering;

import dev.tenon.executor.Executor;
import dev.tenon.executor.graph.ForeignOperation;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.pass.Pass;
import dev.tenon.pass.PassResult;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.Library;
import dev.tenon.tensorflow.internal.flat.Node;
import java.lang.System.Logger.Level;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/** The pass that creates a graph's lowering, if the executor may cover it. It leaves the graph as it is. */
public final class LowerToExecutor implements Pass<FlatGraph> {
    private final Library library;
    private final Function<Node, ForeignOperation> kernels;
    private @Nullable TensorFlowLowering result;

    /** {@code kernels} gives the operation that runs one node in TensorFlow. */
    public LowerToExecutor(Library library, Function<Node, ForeignOperation> kernels) {
        this.library = library;
        this.kernels = kernels;
    }

    public @Nullable TensorFlowLowering result() {
        return result;
    }

    @Override
    public String name() {
        return Executor.PASS_NAME;
    }

    @Override
    public PassResult<FlatGraph> apply(FlatGraph graph) {
        try {
            result = new TensorFlowLowering(graph, library, kernels);
            return new PassResult<>(graph, result.countLayers());
        } catch (UnsupportedGraphException e) {
            System.getLogger("dev.tenon").log(Level.DEBUG, "TensorFlow runs a signature: {0}", e.getMessage());
            return new PassResult<>(graph, 0);
        }
    }
}
