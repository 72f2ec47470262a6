package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** Options for a new eager context. Opaque, and not thread-safe. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TFE_ContextOptions extends AbstractTFE_ContextOptions {
    /** A null pointer. */
    public TFE_ContextOptions() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TFE_ContextOptions(@Nullable Pointer p) {
        super(p);
    }
}
