package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** Borrowed bytes, with a length and no terminator. Not thread-safe. */
@Properties(inherit = TensorFlowLibrary.class)
public class TF_StringView extends Pointer {
    static {
        TensorFlowLibrary.loadForClass();
    }

    /** Allocates one, which closing frees. */
    public TF_StringView() {
        super((Pointer) null);
        allocate();
    }

    /** Allocates an array, which closing frees. {@link #position(long)} selects an element. */
    public TF_StringView(long size) {
        super((Pointer) null);
        allocateArray(size);
    }

    /** Casts a pointer. */
    public TF_StringView(@Nullable Pointer p) {
        super(p);
    }

    private native void allocate();

    private native void allocateArray(long size);

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_StringView position(long position) {
        return super.position(position);
    }

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_StringView getPointer(long i) {
        return new TF_StringView((Pointer) this).offsetAddress(i);
    }

    public native @Cast("const char*") @Nullable BytePointer data();

    public native @NotNull TF_StringView data(@Nullable BytePointer setter);

    public native @Cast("size_t") long len();

    public native @NotNull TF_StringView len(long setter);
}
