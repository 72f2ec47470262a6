package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** One output of an operation. Not thread-safe. */
@Properties(inherit = TensorFlowLibrary.class)
public class TF_Output extends Pointer {
    static {
        TensorFlowLibrary.loadForClass();
    }

    /** Allocates one, which closing frees. */
    public TF_Output() {
        super((Pointer) null);
        allocate();
    }

    /** Allocates an array, which closing frees. {@link #position(long)} selects an element. */
    public TF_Output(long size) {
        super((Pointer) null);
        allocateArray(size);
    }

    /** Casts a pointer. */
    public TF_Output(@Nullable Pointer p) {
        super(p);
    }

    private native void allocate();

    private native void allocateArray(long size);

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_Output position(long position) {
        return super.position(position);
    }

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_Output getPointer(long i) {
        return new TF_Output((Pointer) this).offsetAddress(i);
    }

    public native @Nullable TF_Operation oper();

    public native @NotNull TF_Output oper(@Nullable TF_Operation setter);

    public native int index();

    public native @NotNull TF_Output index(int setter);
}
