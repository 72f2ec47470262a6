package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Opaque;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.Nullable;

/** TensorFlow's C++ graph node, borrowed from its graph. A {@link TF_Operation} casts to one. */
@Opaque
@Namespace("tensorflow")
@Properties(inherit = TensorFlowLibrary.class)
public class Node extends Pointer {
    /** A null pointer. */
    public Node() {
        super((Pointer) null);
    }

    /** Casts a pointer. */
    public Node(@Nullable Pointer p) {
        super(p);
    }
}
