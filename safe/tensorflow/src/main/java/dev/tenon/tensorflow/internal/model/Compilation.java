package dev.tenon.tensorflow.internal.model;

import dev.tenon.tensorflow.internal.SessionConfigs;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.GraphWriter;
import dev.tenon.tensorflow.internal.flat.NodeFactory;
import dev.tenon.tensorflow.internal.rewrite.Kernels;
import dev.tenon.tensorflow.internal.rewrite.Optimizer;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.GraphDef;

/** One entry's flat graph, from which variants are made. It is dropped when the load ends. */
final class Compilation {
    /** The first line of the rewrites of every flat graph. */
    static final String FROZEN = "calls inlined and variables frozen";

    private static final int MAX_OPTIMIZED_NODES = 10_000;

    private final NodeFactory factory;
    private final Optimizer optimizer;
    private final Optimizer.Result general;
    private final Optimizer.Result optimized;
    private final boolean oneDnn;
    private final boolean bfloat16;
    private final List<String> inputNames;

    Compilation(
            FlatGraph flat,
            NodeFactory factory,
            Optimizer optimizer,
            boolean oneDnn,
            boolean bfloat16,
            List<String> inputNames) {

        this.factory = factory;
        this.optimizer = optimizer;
        this.general = optimizer.optimize(flat, oneDnn);
        this.optimized = oneDnn ? optimizer.fuseActivations(general) : general;
        this.oneDnn = oneDnn;
        this.bfloat16 = bfloat16;
        this.inputNames = inputNames;
    }

    FlatGraph graph() {
        return optimized.graph();
    }

    List<String> rewrites() {
        List<String> rewrites = new ArrayList<>(List.of(FROZEN));
        rewrites.addAll(optimized.rewrites());
        if (bfloat16) {
            rewrites.add("large layers in bfloat16");
        }
        return rewrites;
    }

    /** {@code unfused} is the result of {@link #createUnfusedVariant}. */
    Variant createVariant(int threads, @Nullable Variant unfused) {
        return createVariant(optimized.graph(), threads, unfused);
    }

    /** For calls in which a value is NaN or huge; null if every variant handles those. */
    @Nullable
    Variant createUnfusedVariant(int threads) {
        return general.equals(optimized) ? null : createVariant(general.graph(), threads, null);
    }

    /** For one thread, the kernels that start fastest; for more, those that compute fastest. */
    private Variant createVariant(FlatGraph graph, int threads, @Nullable Variant unfused) {
        Kernels.Family family =
                !oneDnn ? Kernels.Family.PLAIN : threads == 1 ? Kernels.Family.LIGHT : Kernels.Family.PACKED;
        GraphWriter written = new GraphWriter(optimizer.lower(graph, new Kernels(family, bfloat16)), factory);
        GraphDef definition = written.graphDef();
        ConfigProto config = definition.getNodeCount() > MAX_OPTIMIZED_NODES
                ? SessionConfigs.flatUnoptimized(threads)
                : SessionConfigs.flat(threads);
        return new Variant(definition, written, config, inputNames, unfused);
    }
}
