package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** A loaded library of ops. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_Library extends Pointer {
    /** A null pointer. */
    public TF_Library() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_Library(@Nullable Pointer p) {
        super(p);
    }
}
