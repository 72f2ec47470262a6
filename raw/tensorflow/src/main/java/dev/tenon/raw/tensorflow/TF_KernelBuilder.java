package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** A kernel definition that is being built. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_KernelBuilder extends Pointer {
    /** A null pointer. */
    public TF_KernelBuilder() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_KernelBuilder(@Nullable Pointer p) {
        super(p);
    }
}
