package dev.tenon.tensorflow.internal.model;

import dev.tenon.executor.graph.WeightStore;
import dev.tenon.tensorflow.internal.flat.Weights;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** Everything native that one model holds, so that a load that fails halfway frees what a close would. */
final class ModelResources implements AutoCloseable {
    final GraphFile file;
    final Weights weights = new Weights();

    /** The executor's forms of the weights. The originals are retained while TensorFlow has a session that reads them. */
    final WeightStore store;
    /** Null if no function changes state. */
    @Nullable
    InitialState initialState;

    private final List<RewrittenRunner> runners = new ArrayList<>();
    private final List<PreparedRunner> preparedRunners = new ArrayList<>();
    private @Nullable SavedSession savedSession;

    ModelResources(GraphFile file, int maxThreads) {
        store = new WeightStore(maxThreads);
        this.file = file;
    }

    /** The model's one session on its saved graph, made by {@code open} if there is none yet. */
    SavedSession savedSession(Supplier<SavedSession> open) {
        if (savedSession == null) {
            savedSession = open.get();
            store.retainAll();
        }
        return savedSession;
    }

    RewrittenRunner own(RewrittenRunner runner) {
        runners.add(runner);
        store.retainAll();
        return runner;
    }

    PreparedRunner own(PreparedRunner runner) {
        preparedRunners.add(runner);
        return runner;
    }

    /** Frees what only the load needed. */
    void trim(boolean keepSavedSession) {
        if (!keepSavedSession && savedSession != null) {
            savedSession.close();
            savedSession = null;
            store.releaseAll();
        }
        weights.retainOnly(Stream.concat(
                        runners.stream().flatMap(RewrittenRunner::variants).flatMap(Variant::weights),
                        preparedRunners.stream().flatMap(PreparedRunner::weights))
                .collect(Collectors.toSet()));
    }

    @Override
    public void close() {
        try (file) {
            store.close();
            preparedRunners.forEach(PreparedRunner::close);
            preparedRunners.clear();
            runners.forEach(RewrittenRunner::close);
            runners.clear();
            if (initialState != null) {
                initialState.close();
            }
            trim(false);
        }
    }
}
