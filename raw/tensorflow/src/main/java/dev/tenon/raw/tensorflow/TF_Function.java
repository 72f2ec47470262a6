package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** A function: a graph with arguments and results. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_Function extends Pointer {
    /** A null pointer. */
    public TF_Function() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_Function(@Nullable Pointer p) {
        super(p);
    }
}
