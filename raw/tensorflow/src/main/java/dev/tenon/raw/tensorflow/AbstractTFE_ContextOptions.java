package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** Gives {@link TFE_ContextOptions} an owner that frees it. Not thread-safe. */
@Properties(inherit = TensorFlowLibrary.class)
public abstract class AbstractTFE_ContextOptions extends Pointer {
    /** Calls {@code TFE_DeleteContextOptions}, once. */
    protected static class DeleteDeallocator extends TFE_ContextOptions implements Pointer.Deallocator {
        DeleteDeallocator(TFE_ContextOptions options) {
            super(options);
        }

        @Override
        public void deallocate() {
            if (!isNull()) {
                EagerApi.TFE_DeleteContextOptions(this);
            }
            setNull();
        }
    }

    /** Casts a pointer. */
    public AbstractTFE_ContextOptions(@Nullable Pointer p) {
        super(p);
    }

    /**
     * New options that {@link #delete}, {@link #close} or the garbage collector frees. Never pass them to {@code
     * TFE_DeleteContextOptions}.
     */
    public static @NotNull TFE_ContextOptions newContextOptions() {
        TFE_ContextOptions options = EagerApi.TFE_NewContextOptions();
        options.deallocator(new DeleteDeallocator(options));
        return options;
    }

    /** Frees options that came from {@link #newContextOptions}, and does nothing to others. */
    public void delete() {
        deallocate();
    }
}
