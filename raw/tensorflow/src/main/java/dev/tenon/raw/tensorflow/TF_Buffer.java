package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** A block of bytes, usually a serialized protocol buffer. Not thread-safe. */
@Properties(inherit = TensorFlowLibrary.class)
public class TF_Buffer extends Pointer {
    static {
        TensorFlowLibrary.loadForClass();
    }

    /** Allocates one, which closing frees. */
    public TF_Buffer() {
        super((Pointer) null);
        allocate();
    }

    /** Allocates an array, which closing frees. {@link #position(long)} selects an element. */
    public TF_Buffer(long size) {
        super((Pointer) null);
        allocateArray(size);
    }

    /** Casts a pointer. */
    public TF_Buffer(@Nullable Pointer p) {
        super(p);
    }

    private native void allocate();

    private native void allocateArray(long size);

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_Buffer position(long position) {
        return super.position(position);
    }

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_Buffer getPointer(long i) {
        return new TF_Buffer((Pointer) this).offsetAddress(i);
    }

    public native @Const @Nullable Pointer data();

    public native @NotNull TF_Buffer data(@Nullable Pointer setter);

    public native @Cast("size_t") long length();

    public native @NotNull TF_Buffer length(long setter);
}
