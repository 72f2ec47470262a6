package dev.tenon.torch.internal.state;

import dev.tenon.raw.torch.ScriptObjects;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Which parts of a model's loaded values a session must copy: those that a call may change, and the containers and
 * modules that lead to them. It identifies them by address, so it describes them for as long as no call runs on them.
 * Immutable.
 */
public final class StateLayout {

    /** libtorch's own C++ classes, which hold packed weights. */
    private static final Pattern PACKED_WEIGHTS =
            Pattern.compile("__torch__\\.torch\\.classes\\.(quantized|rnn|sparse|xnnpack|mkldnn|mkldnn_rnn)\\..*");

    private final Set<Long> copiedKeys = new HashSet<>();
    private final Map<Long, Set<Long>> viewsByStorage = new HashMap<>();

    /** For each storage, the offset in bytes after the last element of any view. */
    private final Map<Long, Long> extentsByStorage = new HashMap<>();

    private StateLayout() {}

    /**
     * @param roots the leading inputs of the model's graphs
     * @param written values that may change in place, at any depth
     * @param assigned objects whose own attributes may be replaced
     */
    public static StateLayout of(List<Handle> roots, List<Handle> written, List<Handle> assigned) {
        StateLayout layout = new StateLayout();
        try (Handles scratch = new Handles()) {
            written.forEach(value -> layout.addReachable(value, scratch));
            assigned.forEach(object -> layout.copiedKeys.add(object.identity()));
            if (!layout.isEmpty()) {
                Set<Long> visited = new HashSet<>();
                roots.forEach(root -> layout.addOwners(root, visited, scratch));
            }
        }
        return layout;
    }

    public boolean isEmpty() {
        return copiedKeys.isEmpty();
    }

    boolean isCopied(Handle value) {
        return Values.isReference(value) && copiedKeys.contains(Values.getMemoryKey(value));
    }

    /** The bytes to copy of a storage that several tensors view, or -1 if only one does. */
    long getSharedExtent(long storageKey) {
        return viewsByStorage.getOrDefault(storageKey, Set.of()).size() > 1
                ? extentsByStorage.getOrDefault(storageKey, -1L)
                : -1;
    }

    static boolean isNativeClass(Handle value) {
        return value.isObject() && ScriptObjects.getClassName(value.address()).startsWith("__torch__.torch.classes.");
    }

    private void addReachable(Handle value, Handles scratch) {
        boolean immutable = !Values.isReference(value)
                || (value.isObject()
                        && PACKED_WEIGHTS
                                .matcher(ScriptObjects.getClassName(value.address()))
                                .matches());
        if (!immutable && copiedKeys.add(Values.getMemoryKey(value))) {
            Values.getChildren(value, scratch).forEach(child -> addReachable(child, scratch));
        }
    }

    /** Returns whether the value is copied. */
    private boolean addOwners(Handle value, Set<Long> visited, Handles scratch) {
        if (Values.isReference(value) && visited.add(value.identity())) {
            if (value.isTensor() && isCopied(value)) {
                addView(value);
            }
            for (Handle child : Values.getChildren(value, scratch)) {
                if (addOwners(child, visited, scratch)) {
                    copiedKeys.add(value.identity());
                }
            }
        }
        return isCopied(value);
    }

    private void addView(Handle tensor) {
        long key = Values.getMemoryKey(tensor);
        if (key == tensor.identity()) {
            return;
        }
        long elementBytes = tensor.byteSize() / tensor.size();
        long extent = tensor.dataAddress() - key + elementBytes;
        List<Long> shape = tensor.shape();
        List<Long> strides = tensor.strides();
        for (int axis = 0; axis < shape.size(); axis++) {
            extent += (shape.get(axis) - 1) * strides.get(axis) * elementBytes;
        }
        viewsByStorage.computeIfAbsent(key, _ -> new HashSet<>()).add(tensor.identity());
        extentsByStorage.merge(key, extent, Math::max);
    }
}
