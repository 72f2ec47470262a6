package dev.tenon.spring;

import dev.tenon.text.TextEmbedder;
import org.springframework.beans.factory.BeanRegistrar;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Registers a bean for each configured model, and Spring AI's embedding model for each embedder. */
final class ModelRegistrar implements BeanRegistrar {
    private static final boolean HAS_TEXT = isPresent("dev.tenon.text.TextEmbedder");
    private static final boolean HAS_SPRING_AI = isPresent("org.springframework.ai.embedding.EmbeddingModel");

    @Override
    public void register(BeanRegistry registry, Environment environment) {
        TenonProperties properties =
                Binder.get(environment).bindOrCreate(TenonProperties.PREFIX, TenonProperties.class);
        properties.models().forEach((name, model) -> {
            if (model.type() != ModelProperties.Type.MODEL && !HAS_TEXT) {
                throw new InvalidConfigurationPropertyValueException(
                        TenonProperties.formatName(name, "type"),
                        model.type(),
                        "Add the dependency dev.tenon:tenon-text.");
            }
            registerModel(registry, name, ModelKind.of(model.type()));
            if (model.type() == ModelProperties.Type.EMBEDDER && HAS_SPRING_AI) {
                SpringAiBeans.register(registry, name);
            }
        });
    }

    private static <T extends AutoCloseable> void registerModel(BeanRegistry registry, String name, ModelKind<T> kind) {
        registry.registerBean(
                name,
                kind.beanClass(),
                spec -> spec.supplier(
                        context -> context.bean(ConfiguredModels.class).load(name, kind)));
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, ModelRegistrar.class.getClassLoader());
    }

    /** A class of its own, which is loaded only if Spring AI is present. */
    private static final class SpringAiBeans {
        static void register(BeanRegistry registry, String name) {
            registry.registerBean(
                    name + "EmbeddingModel",
                    TenonEmbeddingModel.class,
                    spec -> spec.supplier(context -> TenonEmbeddingModel.of(context.bean(name, TextEmbedder.class))));
        }
    }
}
