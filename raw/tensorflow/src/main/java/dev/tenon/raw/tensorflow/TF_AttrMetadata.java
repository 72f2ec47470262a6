package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** The kind and size of an operation's attribute. Not thread-safe. */
@Properties(inherit = TensorFlowLibrary.class)
public class TF_AttrMetadata extends Pointer {
    static {
        TensorFlowLibrary.loadForClass();
    }

    /** Allocates one, which closing frees. */
    public TF_AttrMetadata() {
        super((Pointer) null);
        allocate();
    }

    /** Allocates an array, which closing frees. {@link #position(long)} selects an element. */
    public TF_AttrMetadata(long size) {
        super((Pointer) null);
        allocateArray(size);
    }

    /** Casts a pointer. */
    public TF_AttrMetadata(@Nullable Pointer p) {
        super(p);
    }

    private native void allocate();

    private native void allocateArray(long size);

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_AttrMetadata position(long position) {
        return super.position(position);
    }

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull TF_AttrMetadata getPointer(long i) {
        return new TF_AttrMetadata((Pointer) this).offsetAddress(i);
    }

    public native @Cast("unsigned char") byte is_list();

    public native @NotNull TF_AttrMetadata is_list(byte setter);

    /** Undefined unless {@link #is_list()}. */
    public native @Cast("int64_t") long list_size();

    public native @NotNull TF_AttrMetadata list_size(long setter);

    /** A {@link TF_AttrType}. */
    public native @Cast("TF_AttrType") int type();

    public native @NotNull TF_AttrMetadata type(int setter);

    /** Bytes of strings or dimensions of shapes, with -1 for a shape of unknown rank. Undefined for other kinds. */
    public native @Cast("int64_t") long total_size();

    public native @NotNull TF_AttrMetadata total_size(long setter);
}
