package dev.tenon.raw.tensorflow.internal;

import dev.tenon.raw.tensorflow.TF_KernelBuilder;
import dev.tenon.raw.tensorflow.TF_OpDefinitionBuilder;
import dev.tenon.raw.tensorflow.TensorFlowLibrary;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Properties;
import org.bytedeco.javacpp.annotation.Raw;
import org.jetbrains.annotations.Nullable;

/**
 * Lets TensorFlow call any number of Java kernels, from any of its threads. {@link TensorGlue} describes the tensors
 * and the results.
 */
@Properties(inherit = TensorFlowLibrary.class)
@Namespace("tenon")
public final class KernelGlue {
    private KernelGlue() {}

    /**
     * Sets, once, what makes kernels. It is given the address of a {@code TF_OpKernelConstruction}, and returns what to
     * call with the address of each {@code TF_OpKernelContext}, or null after it has reported a failure.
     */
    public static native void setHost(@Raw(withEnv = true) LongFunction<@Nullable LongConsumer> host);

    /** A CPU kernel that the host makes. */
    public static native TF_KernelBuilder newKernelBuilder(String op);

    /** Gives an op the shape function that knows nothing, since a graph refuses an op with none. */
    public static native void leaveShapesUnknown(TF_OpDefinitionBuilder builder);

    /** Copies the inputs; of the first {@code shapeCount}, only the dtype and the shape. */
    @Raw(withEnv = true)
    public static native byte @Nullable [] readInputs(long context, int shapeCount, @Raw Object[] results);

    /** Takes one packed tensor for each output, of the type that the output has. */
    @Raw(withEnv = true)
    public static native byte @Nullable [] setOutputs(long context, @Raw long[] layout, @Raw Object[] arrays);
}
