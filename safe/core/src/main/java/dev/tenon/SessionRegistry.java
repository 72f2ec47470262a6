package dev.tenon;

import dev.tenon.Backend.LoadedModel;
import dev.tenon.Backend.LoadedSession;
import dev.tenon.support.Lifetime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/** Opens the sessions of one model, each of which keeps the model's memory alive, and closes them with it. */
final class SessionRegistry {
    private final String modelName;
    private final LoadedModel model;
    private final Lifetime modelLifetime;
    private final int maxThreads;

    /** Weak, so that a session that was never closed is still freed. */
    private final Set<Lifetime> sessions = Collections.newSetFromMap(new WeakHashMap<>());

    private boolean isClosed;

    /** A model that changes nothing is its own session. */
    private record StatelessSession(List<? extends Backend.Executable> functions) implements LoadedSession {
        @Override
        public void reset() {}

        @Override
        public long nativeBytes() {
            return 0;
        }

        @Override
        public void close() {}
    }

    SessionRegistry(String modelName, LoadedModel model, Lifetime modelLifetime, int maxThreads) {
        this.modelName = modelName;
        this.model = model;
        this.modelLifetime = modelLifetime;
        this.maxThreads = maxThreads;
    }

    Session open(Map<String, String> feedback) {
        modelLifetime.acquire();
        LoadedSession state;
        try {
            boolean hasState = !feedback.isEmpty()
                    || model.functions().stream()
                            .anyMatch(function -> function.signature().changesState());
            state = hasState ? model.openSession(feedback) : new StatelessSession(model.functions());
        } catch (Throwable e) {
            modelLifetime.release();
            throw e;
        }
        String description = "A session of Model " + modelName;
        Lifetime parent = modelLifetime;
        Lifetime lifetime = Lifetime.open(Lifetime.Kind.OTHER, description, state.nativeBytes(), () -> {
            try {
                state.close();
            } finally {
                parent.release();
            }
        });
        if (!register(lifetime)) {
            lifetime.close();
        }
        return new Session(
                description,
                new FunctionTable(modelName, state.functions(), lifetime, maxThreads, true),
                lifetime,
                state::reset);
    }

    private synchronized boolean register(Lifetime session) {
        return !isClosed && sessions.add(session);
    }

    void closeAll() {
        List<Lifetime> open;
        synchronized (this) {
            isClosed = true;
            open = List.copyOf(sessions);
        }
        open.forEach(Lifetime::close);
    }
}
