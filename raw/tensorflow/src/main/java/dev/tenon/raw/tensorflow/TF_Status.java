package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** The outcome of a call. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_Status extends Pointer {
    /** A null pointer. */
    public TF_Status() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_Status(@Nullable Pointer p) {
        super(p);
    }
}
