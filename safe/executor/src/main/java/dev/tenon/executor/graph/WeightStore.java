package dev.tenon.executor.graph;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.memory.Mapping;
import dev.tenon.executor.memory.Memory;
import dev.tenon.executor.thread.ThreadTeam;
import dev.tenon.support.Lifetime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.jetbrains.annotations.Nullable;

/**
 * What is derived from a model's weights and shared by all its plans, such as their packed forms. Keys never depend on
 * a call's shapes, so the store is bounded by the model. Thread-safe; closed once no call runs, and before the runtime
 * frees the weights.
 *
 * <p>A weight that has been packed without loss is released: its memory reads as zeros until it is restored. So whatever
 * reads a weight does so in {@link #derive}, or after {@link #retain} or {@link #retainAll}.
 */
public final class WeightStore implements AutoCloseable {
    private static final long MIN_CHUNK_BYTES = 1L << 16;
    private static final long MAX_CHUNK_BYTES = 64L << 20;
    private static final int MAX_THREADS = 8;
    private static final int MIN_PARALLEL_ELEMENTS = 1 << 16;

    private final int maxThreads;
    private final @Nullable WeightStore parent;
    private final List<KernelArguments> arguments = new ArrayList<>();
    private final Map<Object, Object> entries = new HashMap<>();
    private final List<Mapping> chunks = new ArrayList<>();
    private final List<Lifetime> usage = new ArrayList<>();
    private final OriginalWeights originals = new OriginalWeights();
    private long nextAddress;
    private long freeBytes;
    private long allocatedBytes;
    private long reportedBytes;

    /** Weights are packed on at most {@code maxThreads} threads. */
    public WeightStore(int maxThreads) {
        this(Math.clamp(maxThreads, 1, MAX_THREADS), null);
    }

    private WeightStore(int maxThreads, @Nullable WeightStore parent) {
        this.maxThreads = maxThreads;
        this.parent = parent;
    }

    /** A store for a plan that may be discarded. It shares this one's entries, and owns only those that it adds. */
    public WeightStore createChild() {
        return new WeightStore(maxThreads, this);
    }

    private synchronized @Nullable Object find(Object key) {
        Object entry = entries.get(key);
        return entry == null && parent != null ? parent.find(key) : entry;
    }

    /** Runs the independent parts of deriving something from {@code weight}. {@code task} must not use the store. */
    public synchronized void forEach(View weight, int count, ObjIntConsumer<KernelArguments> task) {
        int threadCount = weight.elementCount() < MIN_PARALLEL_ELEMENTS ? 1 : maxThreads;
        while (arguments.size() < threadCount) {
            arguments.add(new KernelArguments(false));
        }
        try (ThreadTeam team = new ThreadTeam(threadCount)) {
            team.run(count, (index, thread) -> task.accept(arguments.get(thread), index));
        }
    }

    /** Returns the entry for {@code key}, which {@code factory} creates the first time. The factory may use the store. */
    public synchronized <T> T computeIfAbsent(Object key, Class<T> type, Supplier<T> factory) {
        Object entry = find(key);
        if (entry == null) {
            entry = factory.get();
            entries.put(key, entry);
        }
        return type.cast(entry);
    }

    /** Like {@link #computeIfAbsent}, for a factory that reads {@code weight}. */
    public <T> T derive(Object key, Class<T> type, View weight, Supplier<T> factory) {
        return computeIfAbsent(key, type, () -> {
            if (parent == null) {
                originals.restore(weight.locate(0), findEnd(weight));
            } else {
                parent.retain(weight);
            }
            return factory.get();
        });
    }

    /**
     * Returns the buffer for a constant in the runtime's memory, which must stay unchanged and
     * allocated until the store is closed. All functions get the same buffer, and so share its packed forms.
     */
    public Buffer borrow(long address, DType dtype, int... shape) {
        List<?> key = List.of(Buffer.class, address, dtype, Arrays.toString(shape));
        return computeIfAbsent(key, Buffer.class, () -> Buffer.ofWeight(address, dtype, shape));
    }

    /** Frees the pages of {@code weight} unless they are retained. {@code unpack} writes all its elements again. */
    public synchronized void release(View weight, Runnable unpack) {
        if (parent == null && weight.permute(weight.findMemoryOrder()).isDense()) {
            originals.release(weight.locate(0), findEnd(weight), unpack);
        }
    }

    /** Keeps {@code weight} readable from any thread, until the store is closed. */
    public void retain(View weight) {
        retain(weight.locate(0), findEnd(weight) - weight.locate(0));
    }

    /** Like {@link #retain(View)}, for a range of memory. */
    public synchronized void retain(long address, long byteCount) {
        if (parent == null) {
            originals.retain(address, address + byteCount);
        } else {
            parent.retain(address, byteCount);
        }
    }

    /** Keeps every weight readable, for the runtime, until a matching {@link #releaseAll}. */
    public synchronized void retainAll() {
        originals.retainAll();
    }

    /** Ends one {@link #retainAll}. */
    public synchronized void releaseAll() {
        originals.releaseAll();
    }

    /** The address after the last element. */
    private static long findEnd(View weight) {
        long end = weight.locate(0) + weight.dtype().byteSize();
        for (int axis = 0; axis < weight.rank(); axis++) {
            end += (weight.size(axis) - 1) * weight.byteStride(axis);
        }
        return end;
    }

    /** Returns a weight that holds a copy of the tensor that {@code factory} creates the first time. */
    public View store(Object key, Supplier<Tensor> factory) {
        return computeIfAbsent(key, View.class, () -> {
            Tensor tensor = factory.get();
            long address = allocate((long) tensor.size() * tensor.dtype().byteSize());
            Buffer buffer = Buffer.ofWeight(address, tensor.dtype(), Shapes.toInts(tensor.shape()));
            Memory.write(tensor, address);
            return buffer.view();
        });
    }

    /** Returns the address of aligned, zero-filled memory that lasts until the store is closed. */
    public synchronized long allocate(long byteCount) {
        long aligned = Memory.alignUp(byteCount, Memory.ALIGNMENT);
        if (aligned > freeBytes) {
            // The unused end of a chunk is never touched, so it takes no physical memory.
            freeBytes = Math.max(aligned, Math.clamp(4 * allocatedBytes, MIN_CHUNK_BYTES, MAX_CHUNK_BYTES));
            chunks.add(new Mapping(freeBytes));
            nextAddress = chunks.getLast().address();
        }
        allocatedBytes += aligned;
        freeBytes -= aligned;
        nextAddress += aligned;
        return nextAddress - aligned;
    }

    /** Counts what has been allocated in {@code Usage.nativeBytes}, until the store is closed. */
    public synchronized void updateUsage() {
        if (allocatedBytes > reportedBytes) {
            usage.add(Lifetime.open(
                    Lifetime.Kind.OTHER, "A model's packed weights", allocatedBytes - reportedBytes, () -> {}));
            reportedBytes = allocatedBytes;
        }
    }

    @Override
    public synchronized void close() {
        originals.clear();
        chunks.forEach(Mapping::close);
        chunks.clear();
        usage.forEach(Lifetime::close);
        usage.clear();
        entries.clear();
        freeBytes = 0;
    }
}
