package dev.tenon.raw.tensorflow.internal;

import dev.tenon.raw.tensorflow.TF_SessionOptions;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.raw.tensorflow.TensorFlowLibrary;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Properties;
import org.bytedeco.javacpp.annotation.Raw;
import org.jetbrains.annotations.Nullable;

/** A whole {@code TF_SessionRun} in one crossing. {@link TensorGlue} describes the tensors and the result. */
@Properties(inherit = TensorFlowLibrary.class)
@Namespace("tenon")
public final class SessionGlue {
    private SessionGlue() {}

    /**
     * Runs a session.
     *
     * @param plan an operation's address and an output index for each feed, each held feed and each fetch; then the
     *     address of each held tensor; then the address of each target
     * @param held how many feeds are native tensors that the caller keeps
     * @param threads the most threads that an op started by the calling thread may use, or 0 for no limit
     * @param partitions how many parts oneDNN divides an op into; at least {@code threads}. A convolution keeps the
     *     value of its first run with those shapes on the calling thread.
     * @param kept if given, receives the addresses of the outputs, which the caller deletes, in place of copies
     */
    @Raw(withEnv = true)
    public static native byte @Nullable [] runSession(
            long session,
            @Raw long[] plan,
            int feeds,
            int held,
            int fetches,
            int threads,
            int partitions,
            @Raw long[] layout,
            @Raw Object[] arrays,
            @Raw Object[] results,
            @Raw long @Nullable [] kept);

    /**
     * Creates the intra-op thread pool that all sessions and contexts share, unless it exists, and makes it obey the
     * {@code threads} of each call. Call it once, before the first of those calls.
     */
    public static native void shareThreadPool(TF_SessionOptions options);

    /**
     * Unregisters the MLIR pass that prepares a session's graph for TPUs. On a CPU it only logs that it is not enabled,
     * through a copy of Abseil that no setting reaches. Call it before the first session.
     */
    public static native void unregisterTpuBridge();

    /** The tensor at an address that {@link #runSession} kept. */
    public static native TF_Tensor tensorAt(long address);
}
