package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** Options for making a function, of which there are none. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_FunctionOptions extends Pointer {
    /** A null pointer. */
    public TF_FunctionOptions() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_FunctionOptions(@Nullable Pointer p) {
        super(p);
    }
}
