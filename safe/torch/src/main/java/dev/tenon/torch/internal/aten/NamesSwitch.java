package dev.tenon.torch.internal.aten;

import dev.tenon.raw.torch.NamesMode;
import dev.tenon.torch.internal.boxed.TorchRuntime;

/**
 * Whether names are on for the current Java thread. For a platform thread that is libtorch's own switch, so raw code
 * agrees with it. A virtual thread shares native threads with others, so its mode stays in Java and reaches libtorch
 * only for the length of a call.
 */
public final class NamesSwitch {
    private static final ThreadLocal<Boolean> OF_VIRTUAL_THREAD = ThreadLocal.withInitial(() -> true);

    private NamesSwitch() {}

    public static boolean get() {
        TorchRuntime.start();
        return Thread.currentThread().isVirtual() ? OF_VIRTUAL_THREAD.get() : NamesMode.is_enabled();
    }

    public static void set(boolean enabled) {
        TorchRuntime.start();
        if (Thread.currentThread().isVirtual()) {
            OF_VIRTUAL_THREAD.set(enabled);
        } else {
            NamesMode.set_enabled(enabled);
        }
    }
}
