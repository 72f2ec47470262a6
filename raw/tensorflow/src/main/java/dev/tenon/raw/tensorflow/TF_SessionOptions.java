package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** Options for a new session. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_SessionOptions extends Pointer {
    /** A null pointer. */
    public TF_SessionOptions() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_SessionOptions(@Nullable Pointer p) {
        super(p);
    }
}
