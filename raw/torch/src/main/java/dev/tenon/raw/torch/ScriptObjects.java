package dev.tenon.raw.torch;

import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Platform;
import org.bytedeco.javacpp.annotation.StdString;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * TorchScript objects, such as modules, and their functions. A {@code long} is a value, as in {@link Stacks}; the
 * caller frees one that is returned. An object may be read on several threads while none writes to it.
 */
@Platform(include = "tenon_objects.h")
@Namespace("tenon")
public final class ScriptObjects {
    static {
        LibTorch.loadUnlessGenerating();
    }

    private ScriptObjects() {}

    /** The number of an object's attributes. */
    public static native int getSlotCount(long object);

    /** The attribute at an index. */
    public static native long getSlot(long object, int index);

    /** Replaces the attribute at an index, without a check of its type. */
    public static native void setSlot(long object, int index, long value);

    /** The qualified name of an object's class. */
    @StdString
    public static native @NotNull String getClassName(long object);

    /** A new object that shares the attributes' values. */
    public static native long copyShallow(long object);

    /** A copy that shares nothing. An instance of a C++ class is copied through its pickled state. */
    public static native long copyDeep(long value);

    /** Such as {@code __torch__.torch.nn.modules.dropout.Dropout.forward}. */
    @StdString
    public static native @NotNull String getQualifiedName(Jit.@NotNull Method function);

    /** The innermost function that a node was inlined from, or null if it was not inlined. */
    public static native Jit.@Nullable Method getInlinedFunction(Jit.@NotNull Node node);
}
