package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedModel;
import dev.tenon.Backend.LoadedSession;
import dev.tenon.LoadOptions;
import dev.tenon.executor.Executor;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.torch.internal.rewrite.TorchPipeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A model without state whose functions run on the executor. libtorch's own form of it, with weights packed for oneDNN,
 * is built only once a call needs it.
 */
public final class PreparedModel extends ProgramModel<Executable> {
    private final WeightStore weights;
    private final LazyTorchModel rewritten;
    private final LazyTorchModel saved;
    private final List<PreparedFunction> prepared = new ArrayList<>();

    private PreparedModel(List<Program> programs, GraphStatistics statistics, LoadOptions options) {
        super(programs, statistics);
        weights = new WeightStore(options.maxThreads());
        rewritten = new LazyTorchModel(programs, statistics, weights, options);
        saved = new LazyTorchModel(programs, statistics, weights, options.withRewrites(false));
    }

    /**
     * Takes over the programs, even if this throws, and their weights, which nothing else may read afterwards. Returns a {@link TorchModel}
     * if the executor can run none.
     */
    public static LoadedModel open(List<Program> programs, GraphStatistics statistics, LoadOptions options) {
        if (!isEligible(options)
                || programs.stream()
                        .anyMatch(program -> program.signature().changesState() || program.usesAutograd())) {
            return TorchModel.open(programs, statistics, options);
        }
        PreparedModel model = new PreparedModel(programs, statistics, options);
        try {
            if (model.prepare(options)) {
                return model;
            }
        } catch (Throwable e) {
            model.close();
            throw e;
        }
        return TorchModel.open(programs, statistics, options);
    }

    /** Whether these options and this machine allow the executor. */
    public static boolean isEligible(LoadOptions options) {
        return options.rewrites() && !TorchPipeline.of(options).bfloat16() && Executor.isSupported();
    }

    /** Returns whether the executor can run any function. */
    private boolean prepare(LoadOptions options) {
        Map<Integer, Executable> byIndex = new HashMap<>();
        for (int i = 0; i < programs.size(); i++) {
            if (LoweredProgram.tryLower(programs.get(i)) instanceof LoweredProgram program) {
                prepared.add(new PreparedFunction(
                        program,
                        weights,
                        options.int8(),
                        new PreparedFunction.Fallback(rewritten, saved, i, programs.size())));
                byIndex.put(i, prepared.getLast());
            }
        }
        for (int i = 0; i < programs.size() && !prepared.isEmpty(); i++) {
            functions.add(byIndex.computeIfAbsent(
                    i, index -> rewritten.get().functions().get(index)));
        }
        return !prepared.isEmpty();
    }

    /** A session keeps its fed-back tensors in libtorch. */
    @Override
    public LoadedSession openSession(Map<String, String> feedback) {
        return rewritten.get().openSession(feedback);
    }

    @Override
    void closeFunctions() {
        weights.close();
        prepared.forEach(PreparedFunction::close);
        rewritten.close();
        saved.close();
    }
}
