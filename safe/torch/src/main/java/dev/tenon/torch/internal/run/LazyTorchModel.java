package dev.tenon.torch.internal.run;

import dev.tenon.Backend.LoadedModel;
import dev.tenon.LoadOptions;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.pass.PassPipeline;
import dev.tenon.torch.internal.boxed.Handle;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** A {@link TorchModel} that is opened when it is first needed, on copies of programs that it borrows. Thread-safe. */
final class LazyTorchModel implements AutoCloseable {
    private final List<Program> programs;
    private final GraphStatistics statistics;
    private final WeightStore weights;
    private final LoadOptions options;
    private @Nullable LoadedModel model;

    LazyTorchModel(List<Program> programs, GraphStatistics statistics, WeightStore weights, LoadOptions options) {
        this.weights = weights;
        this.programs = programs;
        this.statistics = statistics;
        this.options = options;
    }

    synchronized LoadedModel get() {
        if (model == null) {
            weights.retainAll();
            model = PassPipeline.runWithFallback(() -> open(options), _ -> open(options.withRewrites(false)));
        }
        return model;
    }

    /** Frees the model, which nothing may be using. A later {@link #get} opens it again. */
    @Override
    public synchronized void close() {
        if (model != null) {
            model.close();
            model = null;
            weights.releaseAll();
        }
    }

    private LoadedModel open(LoadOptions chosen) {
        return TorchModel.open(programs.stream().map(LazyTorchModel::copy).toList(), statistics, chosen);
    }

    /** The copy shares the weights. */
    private static Program copy(Program program) {
        return new Program(
                program.signature(),
                program.graph().copy(),
                program.state().stream().map(Handle::of).toList(),
                program.stateLayout(),
                program.parameters(),
                program.results(),
                program.check(),
                program.usesAutograd());
    }
}
