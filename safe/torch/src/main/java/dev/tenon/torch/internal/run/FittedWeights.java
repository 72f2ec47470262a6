package dev.tenon.torch.internal.run;

import dev.tenon.support.Lifetime;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.StackReader;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.rewrite.FitConvolutions;
import java.util.List;
import java.util.function.Supplier;

/**
 * The weights that {@link FitConvolutions} packed for one kind of call, which is its shapes and its threads. The second
 * call in a row of another kind replaces them; it would have had to pack them anyway. Thread-safe until it is closed.
 */
final class FittedWeights implements AutoCloseable {
    private static final Boxed.Dict NONE = new Boxed.Dict(TorchType.INT, TorchType.TENSOR, List.of());

    /** Calls share it, so only the call that made it has written to it. */
    private Handle kept = Handle.of(NONE);

    /** Counts the weights in {@code Usage.nativeBytes}. */
    private Lifetime accounting = openAccounting(0);

    private long keptFor;
    private long previous;
    private boolean filling;

    /** Adds the graph's two inputs to the stack that {@code call} runs. */
    StackReader run(StackWriter stack, int threads, Supplier<StackReader> call) {
        long kind = stack.shapesHash() * 1021 + threads;
        Handle weights;
        boolean fills;
        synchronized (this) {
            weights = Handle.of(kind == keptFor ? kept : NONE);
            fills = kind != keptFor && kind == previous && !filling;
            filling |= fills;
            previous = kind;
        }
        try {
            stack.add(weights).add(fills);
            StackReader results = call.get();
            if (fills) {
                weights = exchange(kind, weights);
            }
            return results;
        } finally {
            weights.close();
            if (fills) {
                synchronized (this) {
                    filling = false;
                }
            }
        }
    }

    private synchronized Handle exchange(long kind, Handle filled) {
        Handle old = kept;
        kept = filled;
        keptFor = kind;
        accounting.close();
        try (Handles scratch = new Handles()) {
            accounting = openAccounting(scratch.tensorsIn(filled).stream()
                    .mapToLong(Handle::byteSize)
                    .sum());
        }
        return old;
    }

    @Override
    public synchronized void close() {
        kept.close();
        accounting.close();
    }

    private static Lifetime openAccounting(long byteCount) {
        return Lifetime.open(Lifetime.Kind.OTHER, "A model's packed weight cache", byteCount, () -> {});
    }
}
