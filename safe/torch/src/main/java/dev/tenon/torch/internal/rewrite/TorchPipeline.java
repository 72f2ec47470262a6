package dev.tenon.torch.internal.rewrite;

import dev.tenon.LoadOptions;
import dev.tenon.pass.Pass;
import dev.tenon.pass.PassPipeline;
import dev.tenon.pass.PassReport;
import dev.tenon.support.Host;
import dev.tenon.torch.internal.boxed.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The passes for PyTorch graphs, in order, and their settings. Immutable.
 *
 * @param name the plan's name
 * @param enabled false to run graphs as they were saved
 * @param disabledPasses the classes of the passes that are switched off
 * @param blasScale scales the size up to which a linear layer stays on OpenBLAS, which starts faster than oneDNN
 */
public record TorchPipeline(
        String name, boolean enabled, Set<Class<?>> disabledPasses, double blasScale, boolean bfloat16) {
    public static final TorchPipeline PLAIN = new TorchPipeline("plain", false, Set.of(), 1, false);

    private static final Set<Class<?>> ONEDNN_PASSES =
            Set.of(ChooseLayouts.class, FuseEpilogues.class, PrepackConvolutions.class, PrepackLinears.class);

    public TorchPipeline {
        disabledPasses = Set.copyOf(disabledPasses);
    }

    public static TorchPipeline of(LoadOptions options) {
        if (!options.rewrites()) {
            return PLAIN;
        }
        boolean hasOneDnn = Operator.find("mkldnn::_linear_pointwise") != null;
        boolean bfloat16 = options.bfloat16() && Host.hasBfloat16();
        String name = bfloat16 ? "rewritten, bfloat16" : "rewritten";
        return new TorchPipeline(name, true, hasOneDnn ? Set.of() : ONEDNN_PASSES, 1, bfloat16);
    }

    /** The passes that only simplify a graph and choose no kernels, and then {@code last}. */
    public static List<Pass<FunctionGraph>> listSimplifications(TorchPass last) {
        return List.of(new DropNoOps(), new FoldConstants(), new WidenHalfPrecision(), new SplitAttention(), last);
    }

    private List<Pass<FunctionGraph>> createPasses(PackedWeights weights) {
        return List.of(
                new DropNoOps(),
                new FoldConstants(),
                new WidenHalfPrecision(),
                new SplitAttention(),
                new ShareAttentionHeads(),
                new GruAsLoop(),
                new FindLinears(),
                new FoldBatchNorm(),
                new MergeLookups(),
                new StackRows(),
                new InPlaceActivations(),
                // From here on, passes choose kernels, and hide the layers in branches.
                new ChooseLayouts(),
                new RowsAsVectors(blasScale),
                new FuseEpilogues(bfloat16),
                new PrepackConvolutions(weights),
                new PrepackLinears(weights, blasScale));
    }

    /** Rewrites the functions of one model in place, and returns a report for each. */
    public List<PassReport<FunctionGraph>> run(List<FunctionGraph> functions) {
        List<List<PassReport.Rewrite>> rewrites = new ArrayList<>();
        functions.forEach(_ -> rewrites.add(new ArrayList<>()));
        if (enabled) {
            try (PackedWeights weights = new PackedWeights(bfloat16)) {
                for (Pass<FunctionGraph> pass : createPasses(weights)) {
                    // Each pass visits all functions before the next starts, so that they share its packed weights.
                    PassPipeline<FunctionGraph> stage =
                            new PassPipeline<>(disabledPasses.contains(pass.getClass()) ? List.of() : List.of(pass));
                    for (int i = 0; i < functions.size(); i++) {
                        rewrites.get(i).addAll(stage.run(functions.get(i)).rewrites());
                    }
                    weights.clear();
                }
            }
            functions.forEach(function -> function.graph().removeDeadCode());
        }
        List<PassReport<FunctionGraph>> reports = new ArrayList<>();
        functions.forEach(function -> reports.add(new PassReport<>(function, rewrites.get(reports.size()))));
        return reports;
    }

    /** The changes, for the tuner to try, that could make a difference to the function of {@code report}. */
    public static List<UnaryOperator<TorchPipeline>> listVariations(PassReport<FunctionGraph> report) {
        return report.wasApplied(PrepackLinears.class)
                ? List.of(pipeline -> pipeline.withBlasScale("more layers on OpenBLAS", 4))
                : List.of();
    }

    TorchPipeline withBlasScale(String description, double scale) {
        String baseName = name.replaceFirst(", \\w+ layers on OpenBLAS", "");
        return new TorchPipeline(baseName + ", " + description, enabled, disabledPasses, scale, bfloat16);
    }
}
