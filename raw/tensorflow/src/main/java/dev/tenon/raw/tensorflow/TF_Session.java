package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** A session, which runs a graph. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_Session extends Pointer {
    /** A null pointer. */
    public TF_Session() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_Session(@Nullable Pointer p) {
        super(p);
    }
}
