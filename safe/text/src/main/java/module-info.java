/** Embeds, reranks, classifies and tokenizes text with the models in Hugging Face directories. */
module dev.tenon.text {
    requires transitive dev.tenon;
    requires com.google.gson;
    requires dev.tenon.torch;
    requires static org.jetbrains.annotations;

    provides dev.tenon.Backend with
            dev.tenon.text.internal.backend.HuggingFaceBackend;

    exports dev.tenon.text;
}
