package dev.tenon.raw.tensorflow.internal;

import dev.tenon.raw.tensorflow.TensorFlowLibrary;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Properties;
import org.bytedeco.javacpp.annotation.Raw;
import org.jetbrains.annotations.Nullable;

/** A whole eager op in one crossing. {@link TensorGlue} describes the tensors and the results. */
@Properties(inherit = TensorFlowLibrary.class)
@Namespace("tenon")
public final class EagerGlue {
    private EagerGlue() {}

    /**
     * Runs or queues an op. Its outputs go to {@code handles}, for the caller to delete, or else to {@code results}.
     *
     * @param executor the executor to use, or 0 for the context's
     * @param cancellation a cancellation manager, or 0
     * @param threads like {@code partitions}, as for {@link SessionGlue#runSession}
     * @param description the op's name and its device; then for each attribute its name, a size as an {@code int32_t}
     *     and a serialized {@code AttrValue}. Each name ends in NUL.
     * @param inputs handles, with 0 for each that is the next packed tensor
     * @param handles if it has twice as many slots as there are outputs, their element counts follow; that waits for them
     */
    @Raw(withEnv = true)
    public static native byte @Nullable [] execute(
            long context,
            long executor,
            long cancellation,
            int threads,
            int partitions,
            @Raw byte[] description,
            @Raw long[] inputs,
            @Raw long @Nullable [] layout,
            @Raw Object @Nullable [] arrays,
            int outputCount,
            @Raw long @Nullable [] handles,
            @Raw Object @Nullable [] results);

    /** Limits the ops that the current thread runs from now on. A kernel calls it for the thread of an async executor. */
    public static native void limitCurrentThread(int threads);

    /** Puts a handle for one packed tensor in {@code result}. The caller deletes it. */
    @Raw(withEnv = true)
    public static native byte @Nullable [] newHandle(@Raw long[] layout, @Raw Object[] arrays, @Raw long[] result);

    /** Waits for a handle's value, and copies it. */
    @Raw(withEnv = true)
    public static native byte @Nullable [] readHandle(long handle, @Raw Object[] results);

    /** Deletes each handle that is not 0. */
    public static native void deleteHandles(@Raw(withEnv = true) long[] handles);
}
