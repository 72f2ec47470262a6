import dev.tenon.raw.loader.NativeRuntime;
import dev.tenon.raw.tensorflow.TensorFlowLibrary;

/** A one-to-one JavaCPP binding of TensorFlow's C API. */
module dev.tenon.raw.tensorflow {
    requires transitive dev.tenon.raw.loader;
    requires static org.jetbrains.annotations;

    exports dev.tenon.raw.tensorflow;
    exports dev.tenon.raw.tensorflow.internal to
            dev.tenon.tensorflow;

    provides NativeRuntime with
            TensorFlowLibrary;
}
