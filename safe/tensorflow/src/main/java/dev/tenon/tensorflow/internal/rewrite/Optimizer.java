package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.TenonException;
import dev.tenon.pass.Pass;
import dev.tenon.pass.PassPipeline;
import dev.tenon.pass.PassReport;
import dev.tenon.pass.PassResult;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.NodeFactory;
import dev.tenon.tensorflow.internal.flat.NotApplicable;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Weights;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The passes, in an order in which each prepares for the next. One for each model, and for one thread. */
public final class Optimizer {
    /**
     * A rewritten graph.
     *
     * @param rewrites the lines of {@code Plan.rewrites()}
     */
    public record Result(FlatGraph graph, List<String> rewrites) {}

    private final NodeFactory factory;
    private final ConstantFolding folding;
    private final Set<FlatGraph> annotated = new HashSet<>();

    public Optimizer(NodeFactory factory, Weights weights) {
        this.factory = factory;
        this.folding = new ConstantFolding(factory, weights);
    }

    /**
     * Rewrites a graph. Its layers are left for {@link #lower}.
     *
     * @param oneDnn whether oneDNN's kernels will be used, some of which have no plain counterpart
     * @throws NotApplicable if TensorFlow refuses a part of the graph as it was saved
     */
    public Result optimize(FlatGraph saved, boolean oneDnn) {
        PassReport<FlatGraph> report = createPipeline(oneDnn).run(fold(saved));
        return new Result(report.graph(), report.describe());
    }

    /** Runs the passes that the executor needs on a graph from {@link #fold}, and then {@code last}. */
    public Result simplify(FlatGraph folded, Pass<FlatGraph> last) {
        Pass<FlatGraph> layerNorms = pass("fused layer norms", LayerNorm::new);
        PassReport<FlatGraph> report = new PassPipeline<>(List.of(
                        new WidenHalfPrecision(factory, folding), layerNorms, new FoldNewConstants(folding), last))
                .run(folded);
        return new Result(report.graph(), report.describe());
    }

    /** Computes the constants that earlier passes have added. */
    private record FoldNewConstants(ConstantFolding folding) implements Pass<FlatGraph> {
        @Override
        public String name() {
            return "folded constants";
        }

        @Override
        public PassResult<FlatGraph> apply(FlatGraph graph) {
            return new PassResult<>(folding.apply(graph), 0);
        }
    }

    /**
     * Computes a graph's constants, and infers its shapes.
     *
     * @throws NotApplicable if TensorFlow refuses a part of the graph as it was saved
     */
    public FlatGraph fold(FlatGraph saved) {
        FlatGraph folded;
        try {
            folded = folding.apply(saved);
        } catch (TenonException e) {
            throw new NotApplicable("an op on its constants fails: " + e.getMessage());
        }
        if (!annotated.contains(folded)) {
            ShapeInference.annotate(folded, factory.library());
            annotated.add(folded);
        }
        return folded;
    }

    private PassPipeline<FlatGraph> createPipeline(boolean oneDnn) {
        List<Pass<FlatGraph>> passes = new ArrayList<>();
        passes.add(new WidenHalfPrecision(factory, folding));
        passes.add(pass("static shapes", StaticShapes::new));
        passes.add(pass("dense layers as matrix products", DenseLayers::new));
        passes.add(pass("scales and shifts folded into layers", AffineFolding::new));
        passes.add(pass("padding fused into convolutions", PaddingFusion::new));
        passes.add(pass("residuals fused into convolutions", ResidualFusion::new));
        if (oneDnn) {
            passes.add(pass("GELU fused into layers", GeluFusion::new));
            passes.add(pass("fused layer norms", LayerNorm::new));
        }
        passes.add(pass("static shapes", StaticShapes::new));
        passes.add(pass("unused positions skipped", SliceHoisting::new));
        passes.add(pass("merged embedding look-ups", MergedLookups::new));
        passes.add(pass("arithmetic on features stacked", StackedArithmetic::new));
        passes.add(pass("inputs joined before the call", JoinedInputs::new));
        return new PassPipeline<>(passes);
    }

    private Pass<FlatGraph> pass(String name, Supplier<Rewrite> rewrites) {
        return new RewritePass(name, factory, rewrites);
    }

    /** A faster graph with one more output, as {@link ActivationFusion} describes; the same one if there is none. */
    public Result fuseActivations(Result general) {
        PassReport<FlatGraph> report = new PassPipeline<>(List.of(new ActivationFusion(factory))).run(general.graph());
        return new Result(
                report.graph(),
                Stream.concat(general.rewrites().stream(), report.describe().stream())
                        .toList());
    }

    /** The graph with real kernels in place of layers, and with the new weights computed. */
    public FlatGraph lower(FlatGraph graph, Kernels kernels) {
        return folding.apply(graph.rewrite(factory, kernels));
    }
}
