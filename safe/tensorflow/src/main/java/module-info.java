/** TensorFlow for Tenon: models, eager ops, graph inspection and kernels written on the JVM. */
module dev.tenon.tensorflow {
    requires transitive dev.tenon;
    requires dev.tenon.executor;
    requires transitive dev.tenon.raw.tensorflow;
    requires static org.jetbrains.annotations;
    requires tensorflow.nativelib;

    provides dev.tenon.Backend with
            dev.tenon.tensorflow.internal.model.TensorFlowBackend;

    exports dev.tenon.tensorflow;
    exports dev.tenon.tensorflow.interop;
    exports dev.tenon.tensorflow.kernel;
}
