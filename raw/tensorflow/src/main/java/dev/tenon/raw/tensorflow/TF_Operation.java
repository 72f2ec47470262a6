package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** A node of a graph, borrowed from it. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_Operation extends Pointer {
    /** A null pointer. */
    public TF_Operation() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_Operation(@Nullable Pointer p) {
        super(p);
    }
}
