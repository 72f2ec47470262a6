package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** An eager context. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TFE_Context extends Pointer {
    /** A null pointer. */
    public TFE_Context() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TFE_Context(@Nullable Pointer p) {
        super(p);
    }
}
