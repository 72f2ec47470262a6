package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** What a kernel sees while it runs, borrowed for the call. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_OpKernelContext extends Pointer {
    /** A null pointer. */
    public TF_OpKernelContext() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_OpKernelContext(@Nullable Pointer p) {
        super(p);
    }
}
