package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedModel;
import dev.tenon.ModelSummary;
import java.util.ArrayList;
import java.util.List;

/**
 * A model that owns its programs, and has a function for each.
 *
 * @param <F> the type of its functions
 */
abstract sealed class ProgramModel<F extends Executable> implements LoadedModel permits PreparedModel, TorchModel {
    final List<Program> programs;
    final GraphStatistics statistics;
    final List<F> functions = new ArrayList<>();

    ProgramModel(List<Program> programs, GraphStatistics statistics) {
        this.programs = programs;
        this.statistics = statistics;
    }

    /** Frees whatever borrows the programs. */
    abstract void closeFunctions();

    @Override
    public final List<? extends Executable> functions() {
        return functions;
    }

    @Override
    public final ModelSummary summary() {
        return statistics.totals.summary();
    }

    @Override
    public final long nativeBytes() {
        return statistics.totals.byteCount();
    }

    @Override
    public final void close() {
        closeFunctions();
        programs.forEach(Program::close);
    }
}
