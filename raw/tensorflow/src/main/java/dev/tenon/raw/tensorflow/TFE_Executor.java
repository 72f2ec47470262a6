package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** What runs a thread's eager ops, at once or from a queue. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TFE_Executor extends Pointer {
    /** A null pointer. */
    public TFE_Executor() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TFE_Executor(@Nullable Pointer p) {
        super(p);
    }
}
