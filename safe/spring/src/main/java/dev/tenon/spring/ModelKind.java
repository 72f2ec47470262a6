package dev.tenon.spring;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.text.Reranker;
import dev.tenon.text.TextClassifier;
import dev.tenon.text.TextEmbedder;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * How to create and check the bean for one {@link ModelProperties.Type}.
 *
 * @param checkOpen throws {@link IllegalStateException} if the model is closed, and computes nothing
 */
record ModelKind<T extends AutoCloseable>(
        Class<T> beanClass, BiFunction<Path, LoadOptions, T> load, Consumer<T> checkOpen) {
    static ModelKind<?> of(ModelProperties.Type type) {
        return type == ModelProperties.Type.MODEL
                ? new ModelKind<>(Model.class, Model::load, Model::summary)
                : TextKinds.of(type);
    }

    /** A class of its own, which is loaded only if {@code tenon-text} is needed. */
    private static final class TextKinds {
        static ModelKind<?> of(ModelProperties.Type type) {
            return switch (type) {
                case RERANKER -> new ModelKind<>(Reranker.class, Reranker::load, model -> model.score("", List.of()));
                case CLASSIFIER ->
                    new ModelKind<>(TextClassifier.class, TextClassifier::load, model -> model.classify(List.of()));
                default -> new ModelKind<>(TextEmbedder.class, TextEmbedder::load, model -> model.embed(List.of()));
            };
        }
    }
}
