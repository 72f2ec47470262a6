package dev.tenon.batch;

import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Lifetime;
import dev.tenon.support.Names;
import dev.tenon.support.Text;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jetbrains.annotations.Nullable;

/** Decides whether the rows of separate requests to one function may be joined into one call. Thread-safe. */
public final class RowFunction {
    private static final int MAX_CACHED_LAYOUTS = 1024;

    private final ModelFunction function;
    private final @Nullable List<String> usedOutputs;
    private final boolean requiresProof;
    private final SequencedMap<List<Object>, Optional<String>> obstacles = new LinkedHashMap<>(16, 0.75f, true);
    private final AtomicReference<@Nullable String> firstObstacle = new AtomicReference<>();

    /**
     * Describes one use of {@code function}.
     *
     * @param usedOutputs the outputs that matter, or null for all
     * @param requiresProof false if the caller asserts that rows are independent
     */
    public RowFunction(ModelFunction function, @Nullable List<String> usedOutputs, boolean requiresProof) {
        this.function = function;
        this.usedOutputs = usedOutputs;
        this.requiresProof = requiresProof;
    }

    public ModelFunction function() {
        return function;
    }

    /** Why some requests have run unbatched, or null if none has. */
    public @Nullable String getUnbatchedReason() {
        return firstObstacle.get();
    }

    /** Whether requests that differ from {@code inputs} only in the rows of {@code batchedInputs} may be joined. */
    public boolean mayJoin(Map<String, Tensor> inputs, Set<String> batchedInputs) {
        if (!requiresProof) {
            return true;
        }
        List<Object> layout = new ArrayList<>();
        inputs.forEach((name, value) -> {
            layout.add(name);
            layout.add(batchedInputs.contains(name) ? BatchAxis.rowType(value) : AbstractValue.of(value, false));
        });
        Optional<String> obstacle;
        synchronized (obstacles) {
            obstacle = obstacles.computeIfAbsent(layout, _ -> findObstacle(inputs, batchedInputs));
            if (obstacles.size() > MAX_CACHED_LAYOUTS) {
                obstacles.pollFirstEntry();
            }
        }
        obstacle.ifPresent(this::reportObstacle);
        return obstacle.isEmpty();
    }

    /** Why the used {@code outputs} can't be split into {@code rowCount} rows, or null if they can. */
    public @Nullable String findRowCountMismatch(Outputs outputs, long rowCount) {
        for (String name : usedOutputs == null ? outputs.names() : usedOutputs) {
            Tensor value = outputs.get(name);
            if (value.rank() == 0 || value.dim(0) != rowCount) {
                return BatchAxis.doesNotFollow(name, "it is " + Tensors.typeOf(value) + " for a batch of " + rowCount);
            }
        }
        return null;
    }

    /** Records why requests run unbatched, and logs the first such reason. */
    public void reportObstacle(String reason) {
        if (firstObstacle.compareAndSet(null, reason)) {
            Lifetime.logger()
                    .log(
                            Level.WARNING,
                            "Function " + Names.quote(function.name()) + " runs unbatched, which is slower: " + reason
                                    + ". If its rows are independent, turn the row check off.");
        }
    }

    private Optional<String> findObstacle(Map<String, Tensor> inputs, Set<String> batchedInputs) {
        return function.findBatchObstacles(inputs, batchedInputs).entrySet().stream()
                .filter(obstacle -> isUsed(obstacle.getKey()))
                .map(obstacle ->
                        "for output " + Names.quote(obstacle.getKey()) + ", " + Text.printable(obstacle.getValue()))
                .findFirst();
    }

    /** An obstacle can be reported for a list, tuple or dict as a whole. */
    private boolean isUsed(String output) {
        return usedOutputs == null
                || usedOutputs.stream()
                        .anyMatch(name -> (name + ".").startsWith(output + ".") || output.startsWith(name + "."));
    }
}
