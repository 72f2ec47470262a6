package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** A tensor of an eager context, perhaps still being computed. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TFE_TensorHandle extends Pointer {
    /** A null pointer. */
    public TFE_TensorHandle() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TFE_TensorHandle(@Nullable Pointer p) {
        super(p);
    }
}
