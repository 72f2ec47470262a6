package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** An operation that is being built. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_OperationDescription extends Pointer {
    /** A null pointer. */
    public TF_OperationDescription() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_OperationDescription(@Nullable Pointer p) {
        super(p);
    }
}
