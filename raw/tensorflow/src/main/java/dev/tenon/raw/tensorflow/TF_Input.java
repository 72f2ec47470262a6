package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** One input of an operation. Not thread-safe. */
@Properties(inherit = TensorFlowLibrary.class)
public class TF_Input extends Pointer {
    static {
        TensorFlowLibrary.loadForClass();
    }

    /** Allocates one, which closing frees. */
    public TF_Input() {
        super((Pointer) null);
        allocate();
    }

    /** Allocates an array, which closing frees. {@link #position(long)} selects an element. */
    public TF_Input(long size) {
        super((Pointer) null);
        allocateArray(size);
    }

    /** Casts a pointer. */
    public TF_Input(@Nullable Pointer p) {
        super(p);
    }

    private native void allocate();

    private native void allocateArray(long size);

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_Input position(long position) {
        return super.position(position);
    }

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_Input getPointer(long i) {
        return new TF_Input((Pointer) this).offsetAddress(i);
    }

    public native @Nullable TF_Operation oper();

    public native @NotNull TF_Input oper(@Nullable TF_Operation setter);

    public native int index();

    public native @NotNull TF_Input index(int setter);
}
