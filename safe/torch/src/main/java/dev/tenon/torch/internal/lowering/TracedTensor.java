package dev.tenon.torch.internal.lowering;

import dev.tenon.DType;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Value;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/**
 * A tensor while a graph is interpreted: either a constant, or a value that each call computes. A write in place gives
 * the tensor a new value, and makes every other tensor that may share its memory stale.
 */
final class TracedTensor {
    private @Nullable ConstantTensor constant;
    private @Nullable Value value;
    /** The memory that it may share with others. */
    private final Set<Storage> storages = new HashSet<>(2);

    private long expectedWriteCount;

    private static final class Storage {
        boolean readOnly;
        boolean hasComputedView;
        long writeCount;
    }

    TracedTensor(Value value) {
        this.value = value;
        Storage storage = new Storage();
        storage.hasComputedView = true;
        storages.add(storage);
    }

    TracedTensor(ConstantTensor constant) {
        this.constant = constant;
        Storage storage = new Storage();
        storage.readOnly = constant.isPersistent();
        storages.add(storage);
    }

    /** Null if calls compute it. */
    @Nullable
    ConstantTensor constant() {
        return constant;
    }

    Value toValue(GraphBuilder graph) {
        return constant != null ? constant.toValue(graph) : Objects.requireNonNull(value);
    }

    int[] shape() {
        return constant != null
                ? constant.shape()
                : Objects.requireNonNull(value).shape();
    }

    DType dtype() {
        return constant != null
                ? constant.dtype()
                : Objects.requireNonNull(value).dtype();
    }

    /** Records that this new tensor may be a view of {@code source}. */
    void shareMemoryWith(TracedTensor source) {
        storages.addAll(source.storages);
        storages.forEach(storage -> storage.hasComputedView |= constant == null);
        expectedWriteCount = countWrites();
    }

    /** Whether a write through another tensor may have changed it. */
    boolean isStale() {
        return countWrites() != expectedWriteCount;
    }

    boolean isReadOnly() {
        return storages.stream().anyMatch(storage -> storage.readOnly);
    }

    /** Whether only constants share its memory, so that libtorch itself can write to it while the plan is prepared. */
    boolean isWritableConstant() {
        return constant != null && storages.stream().noneMatch(storage -> storage.readOnly || storage.hasComputedView);
    }

    void overwrite(Value replacement) {
        constant = null;
        value = replacement;
        for (Storage storage : storages) {
            storage.writeCount++;
            storage.hasComputedView = true;
        }
        expectedWriteCount = countWrites();
    }

    private long countWrites() {
        long count = 0;
        for (Storage storage : storages) {
            count += storage.writeCount;
        }
        return count;
    }
}
