package dev.tenon.spark;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.batch.RowFunction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.TaskCompletionListener;
import org.jetbrains.annotations.Nullable;

/** A model that all the tasks of one JVM share, and that stays loaded between jobs. Thread-safe. */
final class ExecutorModel {
    /** So that a long-lived application, which sees ever new models, doesn't keep them all. */
    static final int MAX_KEPT = 8;

    /** Least recently used first. Also the lock for every {@link #tasks}. */
    private static final Map<Key, ExecutorModel> KEPT = new LinkedHashMap<>(16, 0.75f, true);

    private final Key key;
    private final Map<Use, RowFunction> functions = new HashMap<>();
    private @Nullable AutoCloseable loaded;
    private int tasks;

    private record Key(String sha256, Manifest.Options options, int threads, Class<?> kind) {}

    /** A proof of independent rows holds for one function and the outputs that are kept. */
    record Use(String function, List<String> outputs, boolean rowCheck) {}

    private ExecutorModel(Key key) {
        this.key = key;
    }

    /** The model, with as many threads a call as the task has CPUs, held until the task ends. */
    static ExecutorModel forTask(TaskContext task, Manifest manifest, Class<?> kind) {
        ExecutorModel shared;
        synchronized (KEPT) {
            shared = KEPT.computeIfAbsent(
                    new Key(manifest.sha256(), manifest.options(), task.cpus(), kind), ExecutorModel::new);
            shared.tasks++;
        }
        task.addTaskCompletionListener((TaskCompletionListener) _ -> shared.release());
        return shared;
    }

    /** The first task loads, while the others wait. If it fails, the next tries again. */
    synchronized <T extends AutoCloseable> T getOrLoad(Class<T> type, Function<LoadOptions, T> loader) {
        if (loaded == null) {
            loaded = loader.apply(key.options().toLoadOptions().withThreads(key.threads()));
        }
        return type.cast(loaded);
    }

    synchronized RowFunction function(Use use, Broadcast<byte[][]> bytes) {
        Model model = getOrLoad(Model.class, options -> Model.load(new ModelBytes(bytes.value()).stream(), options));
        ModelFunction function = model.function(use.function());
        return functions.computeIfAbsent(use, _ -> new RowFunction(function, use.outputs(), use.rowCheck()));
    }

    private void release() {
        List<ExecutorModel> dropped = new ArrayList<>();
        synchronized (KEPT) {
            tasks--;
            for (Iterator<ExecutorModel> kept = KEPT.values().iterator(); kept.hasNext() && KEPT.size() > MAX_KEPT; ) {
                ExecutorModel oldest = kept.next();
                if (oldest.tasks == 0) {
                    kept.remove();
                    dropped.add(oldest);
                }
            }
        }
        dropped.forEach(ExecutorModel::close);
    }

    private synchronized void close() {
        try (AutoCloseable _ = loaded) {
            functions.clear();
        } catch (Exception e) {
            throw new IllegalStateException("a model could not be closed", e);
        }
    }
}
