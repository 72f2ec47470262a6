package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.Backend.LoadedModel;
import dev.tenon.files.ExtraFiles;
import dev.tenon.support.Lifetime;
import dev.tenon.support.Text;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;

/** The steps of a load. Whichever fails, what the earlier ones took is given back. */
final class ModelLoader {
    private ModelLoader() {}

    static Model load(String source, Supplier<ModelFile> file, LoadOptions options) {
        requireNonNull(options, "options");
        String name = Text.printable(source);
        Events.Load event = Events.startLoad();
        boolean succeeded = false;
        try {
            Model model = open(name, file.get(), options);
            succeeded = true;
            Lifetime.logger().log(Level.DEBUG, () -> "Loaded " + name + " as " + model.format());
            return model;
        } catch (TenonException | IllegalArgumentException e) {
            throw TenonException.addContext("Cannot load " + name, e);
        } finally {
            if (event != null) {
                event.finish(name, succeeded);
            }
        }
    }

    private static Model open(String name, ModelFile file, LoadOptions options) {
        ExtraFiles extraFiles = ExtraFiles.empty();
        LoadedModel loaded;
        try {
            extraFiles = openExtraFiles(file.location);
            loaded = loadWithBackend(file, options);
        } catch (Throwable e) {
            extraFiles.close();
            file.close();
            throw e;
        }
        return createModel(name, file, extraFiles, loaded, options);
    }

    private static LoadedModel loadWithBackend(ModelFile file, LoadOptions options) {
        if (options.memoryLimit() > 0 && !options.processIsolation()) {
            throw new IllegalArgumentException("withMemoryLimit requires withProcessIsolation(true)");
        }
        for (Backend backend : Backends.ALL) {
            if (backend.interceptLoad(file, options) instanceof LoadedModel loaded) {
                return loaded;
            }
        }
        if (options.processIsolation()) {
            throw new TenonException(
                    ErrorCode.RUNTIME_UNAVAILABLE,
                    "no provider offers process isolation; merge the files META-INF/services/dev.tenon.Backend");
        }
        file.backend.validate(file.format(), options);
        options.opLibraries().forEach(library -> loadOpLibrary(file.backend, library));
        return file.backend.load(file.location, options);
    }

    private static Model createModel(
            String name, ModelFile file, ExtraFiles extraFiles, LoadedModel loaded, LoadOptions options) {
        Lifetime lifetime = Lifetime.open(Lifetime.Kind.MODEL, "Model " + name, loaded.nativeBytes(), () -> {
            try (file;
                    extraFiles) {
                loaded.close();
            }
        });
        try {
            Model model = new Model(name, file.format(), loaded, extraFiles, lifetime, options.maxThreads());
            Map<String, Tensor> sample = options.sample();
            if (sample != null) {
                functionFor(sample, model).tune(sample, options);
            }
            return model;
        } catch (Throwable e) {
            lifetime.close();
            throw e;
        }
    }

    private static void loadOpLibrary(Backend backend, Path library) {
        String name = Text.printable(library.toString());
        if (!Files.isRegularFile(library)) {
            throw new TenonException(ErrorCode.NOT_FOUND, "no such op library: " + name);
        }
        try {
            backend.loadOpLibrary(library.toRealPath());
        } catch (IOException e) {
            throw TenonException.of(e);
        } catch (UnsatisfiedLinkError e) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_OPERATION, "op library " + name + " doesn't load: " + e.getMessage(), e);
        }
    }

    private static ExtraFiles openExtraFiles(Backend.Location location) {
        String directory = location.extraFilesDirectory();
        try {
            return directory == null ? ExtraFiles.empty() : ExtraFiles.open(location.path(), directory);
        } catch (IOException e) {
            throw TenonException.of(e);
        }
    }

    /** The default function if the sample fits it, or else the first that it fits. */
    private static ModelFunction functionFor(Map<String, Tensor> sample, Model model) {
        if (model.functions.defaultFunction instanceof ModelFunction function && fits(sample, function)) {
            return function;
        }
        return model.functions().stream()
                .filter(function -> fits(sample, function))
                .findFirst()
                .orElseGet(model::defaultFunction);
    }

    private static boolean fits(Map<String, Tensor> sample, ModelFunction function) {
        try {
            function.check(sample);
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
