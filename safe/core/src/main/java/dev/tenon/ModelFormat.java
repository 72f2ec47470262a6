package dev.tenon;

/** The kinds of model file that {@link Model#load} tells apart by their content. */
public enum ModelFormat {
    /** A TensorFlow SavedModel. */
    SAVED_MODEL("tenon-tensorflow"),
    /** A TensorFlow GraphDef, usually frozen. */
    GRAPH_DEF("tenon-tensorflow"),
    /** A file from {@code torch.jit.save}. */
    TORCHSCRIPT("tenon-torch"),
    /** A file from {@code torch.export.save}. */
    PT2("tenon-torch"),
    /** A Hugging Face directory: {@code config.json} and safetensors weights. */
    HUGGING_FACE("tenon-text"),
    /** A format of a {@link Backend} that is not part of Tenon. */
    CUSTOM("");

    private final String artifactId;

    ModelFormat(String artifactId) {
        this.artifactId = artifactId;
    }

    String describeDependency() {
        return artifactId.isEmpty() ? "its back end" : "the dependency dev.tenon:" + artifactId;
    }
}
