package dev.tenon.torch.internal.boxed;

import dev.tenon.ErrorCode;
import dev.tenon.RuntimeInfo;
import dev.tenon.TenonException;
import dev.tenon.raw.torch.LibTorch;
import dev.tenon.raw.torch.Stacks;
import org.jetbrains.annotations.Nullable;

/** Starts libtorch. This comes before any raw class is touched, whose failure to initialise would be for good. */
public final class TorchRuntime {
    private static volatile @Nullable RuntimeInfo started;

    private TorchRuntime() {}

    public static RuntimeInfo start() {
        RuntimeInfo info = started;
        if (info == null) {
            try {
                info = new RuntimeInfo("PyTorch", LibTorch.getVersion(), LibTorch.load());
            } catch (UnsatisfiedLinkError e) {
                throw new TenonException(ErrorCode.RUNTIME_UNAVAILABLE, String.valueOf(e.getMessage()), e);
            }
            // The environment may ask for more, or someone else may have loaded it. Its pool beside OpenMP's makes a
            // transformer tens of times slower.
            Stacks.setBlasThreads(1);
            started = info;
        }
        return info;
    }
}
