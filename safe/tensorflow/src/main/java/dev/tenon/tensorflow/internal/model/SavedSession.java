package dev.tenon.tensorflow.internal.model;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.NativeGraph;
import dev.tenon.tensorflow.internal.NativeSession;
import java.util.List;
import java.util.Map;
import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.GraphDef;

/** The graph as it was saved, in a session with its variables restored and its init op run. */
final class SavedSession implements AutoCloseable {
    final NativeGraph graph;
    final NativeSession session;

    SavedSession(GraphDef definition, List<SavedGraph.Step> setUp, ConfigProto config) {
        graph = imported(definition);
        try {
            session = new NativeSession(graph, config);
        } catch (TenonException e) {
            graph.close();
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_OPERATION, "TensorFlow can't run the graph: " + e.getMessage(), e.getCause());
        }
        try {
            setUp.forEach(step -> run(session, step));
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    static NativeGraph imported(GraphDef definition) {
        try {
            return NativeGraph.of(definition);
        } catch (TenonException e) {
            throw new TenonException(ErrorCode.CORRUPT_FILE, "the graph is invalid or corrupt: " + e.getMessage());
        }
    }

    static void run(NativeSession session, SavedGraph.Step step) {
        try {
            session.call(List.copyOf(step.feeds().keySet()), Map.of(), List.of(), List.of(step.target()))
                    .run(step.feeds().values().toArray(Tensor[]::new), 0);
        } catch (TenonException e) {
            ErrorCode code = e.code() == ErrorCode.RESOURCE_EXHAUSTED ? e.code() : ErrorCode.CORRUPT_FILE;
            throw new TenonException(code, step.failure() + ": " + e.getMessage(), e.getCause());
        }
    }

    @Override
    public void close() {
        try (graph) {
            session.close();
        }
    }
}
