package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** A tensor in native memory. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_Tensor extends Pointer {
    /** A null pointer. */
    public TF_Tensor() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_Tensor(@Nullable Pointer p) {
        super(p);
    }
}
