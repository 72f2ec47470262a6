package dev.tenon.raw.tensorflow.internal;

import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.raw.tensorflow.TensorFlowLibrary;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Properties;
import org.bytedeco.javacpp.annotation.Raw;

/**
 * Copies tensors between Java arrays and TensorFlow. Call {@link TensorFlowLibrary#load} before using any glue.
 *
 * <p>Tensors go in as two arrays. {@code layout} has each one's dtype, rank and dimensions. {@code arrays} has each
 * one's primitive array; for strings, their bytes and then an {@code int[]} of offsets, one longer than their count.
 *
 * <p>They come out in {@value #RESULT_SLOTS} slots of {@code results} each: a {@code long[]} of the dtype and the
 * dimensions, the primitive array, and the offsets of strings. The array stays null if Java has none for that dtype or
 * size.
 *
 * <p>Glue that can fail returns null for success, and otherwise the status: its code in one byte, then its message.
 */
@Properties(inherit = TensorFlowLibrary.class)
@Namespace("tenon")
public final class TensorGlue {
    public static final int RESULT_SLOTS = 3;

    private TensorGlue() {}

    /** The caller deletes the result. */
    public static native TF_Tensor newTensor(@Raw(withEnv = true) long[] layout, @Raw Object[] arrays);

    public static native void readTensor(@Const TF_Tensor tensor, @Raw(withEnv = true) Object[] results);
}
