package dev.tenon.torch.internal.run;

import dev.tenon.Backend.LoadedSession;
import dev.tenon.LoadOptions;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.pass.PassReport;
import dev.tenon.torch.internal.guard.Guards;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.rewrite.FunctionGraph;
import dev.tenon.torch.internal.rewrite.TorchPipeline;
import dev.tenon.torch.internal.vision.VisionOperators;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;

/** A model's functions, guarded, rewritten and ready to run. */
public final class TorchModel extends ProgramModel<TorchFunction> {
    private static final long SMALL_INPUT = 1 << 13;
    private static final long SMALL_PRODUCT = 1 << 22;

    private final ModelState state;
    /** By the function's name: its graph before the rewrites, if it may be tuned. */
    private final Map<String, Graph> plainGraphs = new HashMap<>();

    private TorchModel(List<Program> programs, GraphStatistics statistics) {
        super(programs, statistics);
        this.state = new ModelState(programs);
    }

    /** Takes over the programs, even if this throws. */
    public static TorchModel open(List<Program> programs, GraphStatistics statistics, LoadOptions options) {
        TorchModel model = new TorchModel(programs, statistics);
        try {
            // Autograd has no derivatives for the rewritten layers.
            model.prepare(programs.getFirst().usesAutograd() ? options.withRewrites(false) : options);
            return model;
        } catch (Throwable e) {
            model.close();
            throw e;
        }
    }

    private void prepare(LoadOptions options) {
        boolean isStateFixed =
                programs.stream().noneMatch(program -> program.signature().changesState());
        List<BatchProof> proofs = programs.stream()
                .map(program -> new BatchProof(program, isStateFixed))
                .toList();
        List<FunctionGraph> graphs = new ArrayList<>();
        for (Program program : programs) {
            Guards.add(program.graph());
            VisionOperators.lower(program.graph());
            graphs.add(describeGraph(program, program.graph()));
            if (mayBeTuned(program, options.sample())) {
                plainGraphs.put(program.signature().name(), program.graph().copy());
            }
        }
        TorchPipeline pipeline = TorchPipeline.of(options);
        List<PassReport<FunctionGraph>> reports = pipeline.run(graphs);
        for (Program program : programs) {
            int index = functions.size();
            Compiled compiled = new Compiled(program, pipeline, reports.get(index));
            Plan plan = new Plan(pipeline.name(), reason(program, options), compiled.rewrites(), List.of());
            Graph plain = plainGraphs.get(program.signature().name());
            functions.add(new TorchFunction(
                    program,
                    () -> state.getInputs(index),
                    new TorchFunction.Choice(compiled, plan, tooSmallToShare()),
                    plain,
                    proofs.get(index)));
        }
    }

    /** The program's graph, or a copy of it, with the ranks that its specs enforce. */
    static FunctionGraph describeGraph(Program program, Graph graph) {
        Map<Integer, Integer> inputRanks = new HashMap<>();
        for (int i = 0; i < program.parameters().size(); i++) {
            for (TensorSpec spec : program.signature().inputs()) {
                if (spec.name().equals(program.parameters().get(i).name()) && spec.shape() != null) {
                    inputRanks.put(program.state().size() + i, spec.shape().size());
                }
            }
        }
        return new FunctionGraph(graph, program.signature().changesState(), inputRanks);
    }

    /**
     * The most input values for which a call can't keep two threads busy, supposing that every weight meets every
     * value. Some operators wake the other threads however little there is to do. Without weights there is no telling.
     */
    private long tooSmallToShare() {
        long weights = statistics.totals.summary().parameters();
        return weights == 0 ? -1 : Math.min(SMALL_INPUT, SMALL_PRODUCT / weights);
    }

    private static boolean mayBeTuned(Program program, @Nullable Map<String, Tensor> sample) {
        return sample != null
                && !program.signature().changesState()
                && program.signature().inputs().stream()
                        .allMatch(spec -> spec.optional()
                                || spec.kind() == TensorSpec.Kind.NESTED
                                || sample.containsKey(spec.name()));
    }

    private static String reason(Program program, LoadOptions options) {
        if (program.usesAutograd()) {
            return "the model computes gradients, so it runs as saved";
        }
        String why = options.rewrites() ? "the default; LoadOptions.withSample measures others" : "rewrites are off";
        if (program.signature().changesState()) {
            why = (options.rewrites() ? "the default" : why)
                    + "; it changes the model's state, so it isn't tuned and its calls run one at a time";
        }
        return options.bfloat16() && !TorchPipeline.of(options).bfloat16() ? why + "; bfloat16 is not available" : why;
    }

    @Override
    public LoadedSession openSession(Map<String, String> feedback) {
        return new TorchSession(functions, feedback);
    }

    @Override
    void closeFunctions() {
        state.close();
        functions.forEach(TorchFunction::close);
        plainGraphs.values().forEach(Graph::close);
    }
}
