package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** What a shape function sees, borrowed for the call. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_ShapeInferenceContext extends Pointer {
    /** A null pointer. */
    public TF_ShapeInferenceContext() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_ShapeInferenceContext(@Nullable Pointer p) {
        super(p);
    }
}
