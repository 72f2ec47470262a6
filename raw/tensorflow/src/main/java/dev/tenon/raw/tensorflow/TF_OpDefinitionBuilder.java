package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** An op definition that is being built. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_OpDefinitionBuilder extends Pointer {
    /** A null pointer. */
    public TF_OpDefinitionBuilder() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_OpDefinitionBuilder(@Nullable Pointer p) {
        super(p);
    }
}
