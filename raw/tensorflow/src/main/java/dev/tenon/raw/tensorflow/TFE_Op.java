package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** An eager op that is being set up. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TFE_Op extends Pointer {
    /** A null pointer. */
    public TFE_Op() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TFE_Op(@Nullable Pointer p) {
        super(p);
    }
}
