package dev.tenon.torch.internal.boxed;

import dev.tenon.raw.torch.Stacks;
import java.nio.charset.StandardCharsets;

/** Something native that runs on a stack: a graph, an operator or the module loader. Thread-safe until closed. */
public final class Routine implements AutoCloseable {
    /** Leaves the stack as it is. */
    static final Routine IDENTITY = new Routine(0);

    private long callable;

    public Routine(long callable) {
        this.callable = callable;
    }

    /** The one crossing of a call. The flags and the thread count are those of {@link Stacks#call}. */
    public StackReader call(StackWriter stack, int flags, int threads) {
        Object result = Stacks.call(callable, flags, threads, stack.words(), stack.length(), stack.arrays());
        if (result instanceof byte[] message) {
            throw NativeErrors.explain(new String(message, StandardCharsets.UTF_8));
        }
        return new StackReader((Object[]) result);
    }

    @Override
    public void close() {
        Stacks.freeCallable(callable);
        callable = 0;
    }
}
