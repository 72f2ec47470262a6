package dev.tenon.raw.torch;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Platform;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * {@code at::NamesMode}: whether operators heed the names of dimensions. The switch belongs to the native thread, so a
 * virtual thread shares it with its carrier. An instance holds no state, and frees its memory when closed.
 */
@Platform(include = "tenon_call.h")
@Namespace("at")
public class NamesMode extends Pointer {
    static {
        LibTorch.loadUnlessGenerating();
    }

    /** Allocates one. */
    public NamesMode() {
        super((Pointer) null);
        allocate();
    }

    /** Allocates an array, whose items {@link #position(long)} reaches. */
    public NamesMode(long size) {
        super((Pointer) null);
        allocateArray(size);
    }

    /** Views the memory of another pointer. */
    public NamesMode(@Nullable Pointer p) {
        super(p);
    }

    private native void allocate();

    private native void allocateArray(long size);

    @Override
    @SuppressWarnings("unchecked") // narrows Pointer's generic result, as every JavaCPP class does
    public @NotNull NamesMode position(long position) {
        return super.position(position);
    }

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull NamesMode getPointer(long i) {
        return new NamesMode(this).offsetAddress(i);
    }

    /** Whether names are on for this native thread. They are until they are turned off. */
    @Cast("bool")
    public static native boolean is_enabled();

    /** Turns names on or off for this native thread. */
    public static native void set_enabled(@Cast("bool") boolean enabled);
}
