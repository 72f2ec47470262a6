package dev.tenon.spring;

import static java.util.Objects.requireNonNull;

import dev.tenon.LoadOptions;
import dev.tenon.ModelFile;
import dev.tenon.TenonException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.util.ResourceUtils;

/**
 * Loads the configured models. Thread-safe. Their beans depend on this one, so Spring closes them first; closing this
 * then removes the temporary copies of resources.
 */
final class ConfiguredModels implements AutoCloseable {
    private final TenonProperties properties;
    private final List<ModelFile> resources = new CopyOnWriteArrayList<>();
    private final Map<String, Runnable> openChecks = new ConcurrentSkipListMap<>();

    ConfiguredModels(TenonProperties properties) {
        this.properties = properties;
    }

    <T extends AutoCloseable> T load(String name, ModelKind<T> kind) {
        ModelProperties model = requireNonNull(properties.models().get(name));
        String pathProperty = TenonProperties.formatName(name, "path");
        if (model.path() == null || model.path().isBlank()) {
            throw new InvalidConfigurationPropertyValueException(
                    pathProperty, model.path(), "Every model needs a path.");
        }
        LoadOptions options = model.toLoadOptions(name);
        try {
            T bean = kind.load().apply(resolvePath(model.path()), options);
            openChecks.put(name, () -> kind.checkOpen().accept(bean));
            return bean;
        } catch (IllegalArgumentException e) {
            // The model's format refuses one of the options, which the message names.
            throw new IllegalArgumentException(
                    "Invalid " + TenonProperties.formatName(name, "*") + ": " + e.getMessage(), e);
        } catch (TenonException e) {
            throw new InvalidConfigurationPropertyValueException(pathProperty, model.path(), e.getMessage());
        }
    }

    private Path resolvePath(String location) {
        if (!location.startsWith(ResourceUtils.CLASSPATH_URL_PREFIX)) {
            return Path.of(location.replaceFirst("^" + ResourceUtils.FILE_URL_PREFIX, ""));
        }
        ModelFile file = ModelFile.openResource(location.substring(ResourceUtils.CLASSPATH_URL_PREFIX.length()));
        resources.add(file);
        return file.path();
    }

    /** Whether each loaded model is still open, by its name. */
    Map<String, Boolean> checkModels() {
        Map<String, Boolean> results = new LinkedHashMap<>();
        openChecks.forEach((name, check) -> results.put(name, passes(check)));
        return results;
    }

    private static boolean passes(Runnable check) {
        try {
            check.run();
            return true;
        } catch (IllegalStateException e) {
            return false;
        }
    }

    @Override
    public void close() {
        resources.forEach(ModelFile::close);
    }
}
