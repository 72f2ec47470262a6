package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** A way to stop eager ops from another thread. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TFE_CancellationManager extends Pointer {
    /** A null pointer. */
    public TFE_CancellationManager() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TFE_CancellationManager(@Nullable Pointer p) {
        super(p);
    }
}
