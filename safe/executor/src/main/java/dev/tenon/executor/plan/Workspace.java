package dev.tenon.executor.plan;

import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.memory.Mapping;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The memory that one call at a time uses, kept between calls so that its pages stay mapped. */
public final class Workspace implements AutoCloseable {
    private static final long ALWAYS_KEPT_BYTES = 64L << 20;
    /** After this many consecutive calls that need under a quarter of the memory, it shrinks. */
    private static final int MAX_OVERSIZED_CALLS = 16;

    private final boolean flushesDenormals;
    private final List<KernelArguments> arguments = new ArrayList<>();
    private @Nullable Mapping mapping;
    private int oversizedCallCount;

    /** With {@code flushesDenormals}, kernels read and write denormal floats as zero. */
    public Workspace(boolean flushesDenormals) {
        this.flushesDenormals = flushesDenormals;
    }

    /** Returns the address of at least {@code byteCount} bytes with arbitrary contents. */
    long reserve(long byteCount) {
        long available = mapping == null ? 0 : mapping.byteCount();
        oversizedCallCount = available > Math.max(ALWAYS_KEPT_BYTES, 4 * byteCount) ? oversizedCallCount + 1 : 0;
        if (mapping == null || available < byteCount || oversizedCallCount > MAX_OVERSIZED_CALLS) {
            close();
            mapping = new Mapping(byteCount + byteCount / 4);
        }
        return mapping.address();
    }

    KernelArguments getArguments(int threadIndex) {
        while (arguments.size() <= threadIndex) {
            arguments.add(new KernelArguments(flushesDenormals));
        }
        return arguments.get(threadIndex);
    }

    @Override
    public void close() {
        if (mapping != null) {
            mapping.close();
            mapping = null;
        }
    }
}
