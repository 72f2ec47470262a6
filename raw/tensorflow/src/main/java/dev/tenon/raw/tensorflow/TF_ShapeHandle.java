package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** A shape during shape inference. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_ShapeHandle extends Pointer {
    /** A null pointer. */
    public TF_ShapeHandle() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_ShapeHandle(@Nullable Pointer p) {
        super(p);
    }
}
