package dev.tenon.raw.torch;

import java.util.Objects;
import java.util.function.LongPredicate;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Platform;
import org.bytedeco.javacpp.annotation.Raw;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** Additions to libtorch. Each is installed once, and lasts as long as the process. Thread-safe. */
@Platform(include = "tenon_extensions.h")
@Namespace("tenon")
public final class Extensions {
    /** The size in bytes from which {@link #setAllocationCheck} applies. */
    public static final long MIN_CHECKED_BYTES = 64L << 20;

    private static volatile @Nullable LongPredicate allocationCheck;

    static {
        LibTorch.loadUnlessGenerating();
    }

    private Extensions() {}

    /**
     * Registers {@code tenon::view_as_dtype(Tensor(a) self, int dtype)}. It calls {@code aten::view.dtype}, an overload
     * that libtorch's graphs never select.
     */
    public static native void registerViewAsDtype();

    /**
     * Sets the predicate that gets the size in bytes of each large CPU tensor before it is allocated, on the thread that
     * allocates it. The operator fails if the predicate returns false or throws.
     */
    public static synchronized void setAllocationCheck(@NotNull LongPredicate check) {
        boolean installed = allocationCheck != null;
        allocationCheck = Objects.requireNonNull(check, "check");
        if (!installed) {
            installCheckedAllocator(MIN_CHECKED_BYTES);
        }
    }

    @Raw(withEnv = true)
    private static native void installCheckedAllocator(long minimumBytes);

    @SuppressWarnings("UnusedMethod") // called by the native allocator
    private static boolean isAllocationAllowed(long byteCount) {
        return Objects.requireNonNull(allocationCheck).test(byteCount);
    }
}
