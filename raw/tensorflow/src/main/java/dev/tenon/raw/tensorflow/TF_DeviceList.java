package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** The devices of a session or context. Opaque: closing this pointer frees nothing. */
@Opaque
@Properties(inherit = TensorFlowLibrary.class)
public class TF_DeviceList extends Pointer {
    /** A null pointer. */
    public TF_DeviceList() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public TF_DeviceList(@Nullable Pointer p) {
        super(p);
    }
}
