package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** A graph, which owns its operations. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_Graph extends Pointer {
    /** A null pointer. */
    public TF_Graph() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_Graph(@Nullable Pointer p) {
        super(p);
    }
}
