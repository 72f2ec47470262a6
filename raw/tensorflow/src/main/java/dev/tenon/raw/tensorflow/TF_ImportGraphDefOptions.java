package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** Options for importing a GraphDef. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_ImportGraphDefOptions extends Pointer {
    /** A null pointer. */
    public TF_ImportGraphDefOptions() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_ImportGraphDefOptions(@Nullable Pointer p) {
        super(p);
    }
}
