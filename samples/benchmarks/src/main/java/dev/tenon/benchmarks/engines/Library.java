package dev.tenon.benchmarks.engines;

import java.util.Locale;

/** The libraries and settings that are timed. Only one is started in any JVM. */
public enum Library {
    TENON_TF("tensorflow", "Tenon, SavedModel"),
    TENON_TF_BF16("tensorflow", "Tenon, SavedModel in bfloat16"),
    TF_JAVA("tensorflow", "TensorFlow-Java"),
    TF_JAVA_CALLER("tensorflow", "TensorFlow-Java on the caller's thread"),
    TENON_TORCH("torch", "Tenon, TorchScript"),
    TENON_TORCH_BF16("torch", "Tenon, TorchScript in bfloat16"),
    TENON_PT2("torch", "Tenon, .pt2"),
    TENON_PT2_INT8("torch", "Tenon in int8"),
    DJL("torch", "DJL"),
    DJL_ONE_THREAD("torch", "DJL on one thread"),
    PRESET("torch", "The bytedeco preset"),
    ONNX_RUNTIME("torch", "ONNX Runtime"),
    ONNX_RUNTIME_INT8("torch", "ONNX Runtime in int8");

    private final String runtime;
    private final String label;

    Library(String runtime, String label) {
        this.runtime = runtime;
        this.label = label;
    }

    /** The library of an {@link #id}. */
    public static Library of(String id) {
        return valueOf(id.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    /** Its name as a benchmark's parameter, such as {@code tenon-tf}. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whose models it runs. */
    public String runtime() {
        return runtime;
    }

    /** Its name in a table. */
    public String label() {
        return label;
    }

    /** Whether it quantizes the model. */
    public boolean isInt8() {
        return this == TENON_PT2_INT8 || this == ONNX_RUNTIME_INT8;
    }

    /** Loads the native runtime. */
    public void start() {
        switch (this) {
            case TF_JAVA, TF_JAVA_CALLER -> TensorFlowJavaEngine.start();
            case DJL, DJL_ONE_THREAD -> DjlEngine.start(this == DJL_ONE_THREAD);
            case PRESET -> PresetEngine.start();
            case ONNX_RUNTIME, ONNX_RUNTIME_INT8 -> OnnxRuntimeEngine.start();
            default -> TenonEngine.start(this);
        }
    }

    /** Loads a model, and the runtime first if need be. */
    public Engine load(Workload workload) throws Exception {
        start();
        return switch (this) {
            case TF_JAVA, TF_JAVA_CALLER -> TensorFlowJavaEngine.load(workload, this == TF_JAVA_CALLER);
            case DJL, DJL_ONE_THREAD -> DjlEngine.load(workload);
            case PRESET -> PresetEngine.load(workload);
            case ONNX_RUNTIME, ONNX_RUNTIME_INT8 -> OnnxRuntimeEngine.load(workload, isInt8());
            default -> TenonEngine.load(workload, this);
        };
    }
}
