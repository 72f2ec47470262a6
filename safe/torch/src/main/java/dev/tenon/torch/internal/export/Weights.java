package dev.tenon.torch.internal.export;

import dev.tenon.support.ParallelTasks;
import dev.tenon.torch.internal.archive.ExportArchive;
import dev.tenon.torch.internal.archive.StoredTensor;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Streams weights from the archive into native memory. Weights that were views of one storage are so again. */
final class Weights {
    /** A buffer holds under 2 GB. This is a multiple of the size of the pieces that the archive streams. */
    private static final long WINDOW_BYTES = 1 << 30;

    private final ExportArchive archive;
    private final Handles owner;
    private final Map<String, Handle> storages = new HashMap<>();

    private final List<Runnable> pendingReads = new ArrayList<>();

    Weights(ExportArchive archive, Handles owner) {
        this.archive = archive;
        this.owner = owner;
    }

    /** Gives the weights that {@link #load} has returned their values. */
    void readPending() {
        ParallelTasks.run(pendingReads);
        pendingReads.clear();
    }

    /** The tensor is uninitialized until {@link #readPending}. */
    Handle load(StoredTensor weight) {
        if (weight.sizes().contains(0L)) {
            return owner.run("aten::zeros", weight.sizes(), weight.scalarType(), null, Boxed.Device.CPU);
        }
        Handle storage = storages.computeIfAbsent(weight.entry(), this::allocate);
        Handle bytes = owner.run("aten::narrow", storage, 0L, 0L, weight.bytes());
        Handle flat = owner.run("aten::view.dtype", bytes, weight.scalarType());
        return owner.run("aten::as_strided", flat, weight.sizes(), weight.strides(), weight.offset());
    }

    private Handle allocate(String entry) {
        Handle storage = owner.add(Handle.allocate(archive.sizeOf(entry)));
        long byteCount = archive.sizeOf(entry);
        List<ByteBuffer> windows = new ArrayList<>();
        for (long offset = 0; offset < byteCount; offset += WINDOW_BYTES) {
            windows.add(storage.bytes(offset, (int) Math.min(WINDOW_BYTES, byteCount - offset)));
        }
        pendingReads.add(() -> archive.stream(
                entry,
                (chunk, offset) -> windows.get((int) (offset / WINDOW_BYTES)).put(chunk)));
        return storage;
    }
}
