package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** One element of a string tensor, for the {@code TF_String} functions. Not thread-safe. */
@Properties(inherit = TensorFlowLibrary.class)
public class TF_TString extends Pointer {
    static {
        TensorFlowLibrary.loadForClass();
    }

    /** Allocates one, which closing frees. */
    public TF_TString() {
        super((Pointer) null);
        allocate();
    }

    /** Allocates an array, which closing frees. {@link #position(long)} selects an element. */
    public TF_TString(long size) {
        super((Pointer) null);
        allocateArray(size);
    }

    /** Casts a pointer. */
    public TF_TString(@Nullable Pointer p) {
        super(p);
    }

    private native void allocate();

    private native void allocateArray(long size);

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_TString position(long position) {
        return super.position(position);
    }

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_TString getPointer(long i) {
        return new TF_TString((Pointer) this).offsetAddress(i);
    }
}
