package dev.tenon.tensorflow.internal.model;

import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedModel;
import dev.tenon.Backend.LoadedSession;
import dev.tenon.ModelSummary;
import dev.tenon.spi.ModelStatistics;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.tensorflow.proto.GraphDef;

/** A loaded SavedModel or GraphDef. */
public final class TensorFlowModel implements LoadedModel {
    private final List<TensorFlowFunction> functions;
    private final ModelStatistics statistics;
    private final Supplier<GraphDef> savedGraph;
    private final ModelResources resources;

    TensorFlowModel(
            List<TensorFlowFunction> functions,
            ModelStatistics statistics,
            Supplier<GraphDef> savedGraph,
            ModelResources resources) {
        this.functions = functions;
        this.statistics = statistics;
        this.savedGraph = savedGraph;
        this.resources = resources;
    }

    /** The whole graph as it is in the file. Its constants point into memory that is freed with the model. */
    public GraphDef savedGraph() {
        return savedGraph.get();
    }

    @Override
    public List<? extends Executable> functions() {
        return functions;
    }

    @Override
    public ModelSummary summary() {
        return statistics.summary();
    }

    @Override
    public long nativeBytes() {
        return statistics.byteCount() + resources.file.size();
    }

    @Override
    public LoadedSession openSession(Map<String, String> feedback) {
        return new TensorFlowSession(functions, resources.initialState, feedback);
    }

    @Override
    public void close() {
        resources.close();
    }
}
