package dev.tenon.isolation.worker;

import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedModel;
import dev.tenon.Backend.LoadedSession;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelSummary;
import dev.tenon.isolation.protocol.ModelDescription;
import dev.tenon.isolation.protocol.Operation;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jetbrains.annotations.Nullable;

/**
 * A worker's model and its sessions, at the level of the provider interface: the application has already checked,
 * locked and scheduled each call. Thread-safe. The model stays open until the process ends.
 */
final class HostedModel {
    private final long memoryLimit;
    private final Map<Long, LoadedSession> sessions = new ConcurrentHashMap<>();
    private final Map<Long, List<? extends Executable>> functions = new ConcurrentHashMap<>();
    private volatile @Nullable Model model;

    HostedModel(long memoryLimit) {
        this.memoryLimit = memoryLimit;
    }

    ModelDescription load(Path path, LoadOptions options) {
        model = Model.load(path, options);
        if (memoryLimit > 0) {
            ProcessSettings.limitAllocations(memoryLimit);
        }
        return register(
                Operation.MODEL_ID, getLoaded().nativeBytes(), getLoaded().functions());
    }

    ModelSummary getSummary() {
        return getLoaded().summary();
    }

    Executable getFunction(long id, int index) {
        return Objects.requireNonNull(functions.get(id), "no such session").get(index);
    }

    ModelDescription openSession(long id, Map<String, String> feedback) {
        LoadedSession session = getLoaded().openSession(feedback);
        sessions.put(id, session);
        return register(id, session.nativeBytes(), session.functions());
    }

    void resetSession(long id) {
        Objects.requireNonNull(sessions.get(id), "no such session").reset();
    }

    void closeSession(long id) {
        functions.remove(id);
        if (sessions.remove(id) instanceof LoadedSession session) {
            session.close();
        }
    }

    private ModelDescription register(long id, long nativeBytes, List<? extends Executable> executables) {
        functions.put(id, executables);
        return ModelDescription.of(nativeBytes, executables);
    }

    private LoadedModel getLoaded() {
        return Objects.requireNonNull(model, "no model is loaded").applyToBackend(loaded -> loaded);
    }
}
