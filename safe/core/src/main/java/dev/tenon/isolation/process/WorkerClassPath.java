package dev.tenon.isolation.process;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.isolation.worker.WorkerMain;
import java.io.File;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.lang.module.ResolvedModule;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds, from how Tenon's own classes were loaded, how a new JVM can load them. */
final class WorkerClassPath {
    private static final String SPRING_BOOT_LAUNCHER = "org.springframework.boot.loader.launch.PropertiesLauncher";

    private WorkerClassPath() {}

    /** The launcher's arguments from the class path up to the main class. */
    static List<String> createArguments() {
        Set<String> entries = new LinkedHashSet<>();
        if (WorkerMain.class.getModule().getLayer() instanceof ModuleLayer layer) {
            addLayer(layer, entries);
        }
        if (System.getProperty("jdk.module.path") instanceof String modulePath) {
            // Nothing resolves the jars of native libraries, so they are in no layer.
            Path[] directories = Stream.of(modulePath.split(File.pathSeparator))
                    .map(Path::of)
                    .toArray(Path[]::new);
            addModules(ModuleFinder.of(directories).findAll().stream(), entries);
        }
        // Tenon's own loader comes first, so that its libraries win over a container's other versions of them.
        for (ClassLoader loader = WorkerMain.class.getClassLoader(); loader != null; loader = loader.getParent()) {
            if (loader instanceof URLClassLoader urlLoader) {
                Stream.of(urlLoader.getURLs()).forEach(url -> addUrl(url, entries));
            }
        }
        entries.add(System.getProperty("java.class.path", ""));
        entries.remove("");
        String classPath = String.join(File.pathSeparator, entries);

        String location = String.valueOf(WorkerMain.class.getResource("WorkerMain.class"));
        if (location.startsWith("file:") || location.startsWith("jar:file:")) {
            return List.of("-cp", classPath, WorkerMain.class.getName());
        }
        if (location.startsWith("jar:nested:")) {
            return List.of("-cp", classPath, "-Dloader.main=" + WorkerMain.class.getName(), SPRING_BOOT_LAUNCHER);
        }
        throw new TenonException(
                ErrorCode.RUNTIME_UNAVAILABLE,
                "process isolation requires Tenon in jar files, in directories or in a Spring Boot jar, but it is at "
                        + location);
    }

    /** Modules run from a class path too, where they need no flags of their own. */
    private static void addLayer(ModuleLayer layer, Set<String> entries) {
        addModules(layer.configuration().modules().stream().map(ResolvedModule::reference), entries);
        layer.parents().forEach(parent -> addLayer(parent, entries));
    }

    private static void addModules(Stream<ModuleReference> modules, Set<String> entries) {
        modules.flatMap(module -> module.location().stream()).sorted().forEach(location -> addUri(location, entries));
    }

    private static void addUrl(URL url, Set<String> entries) {
        try {
            addUri(url.toURI(), entries);
        } catch (URISyntaxException _) {
            entries.add(url.getPath()); // File.toURL escapes nothing.
        }
    }

    private static void addUri(URI location, Set<String> entries) {
        if ("file".equals(location.getScheme())) {
            entries.add(
                    location.isOpaque()
                            ? location.getSchemeSpecificPart()
                            : Path.of(location).toString());
        }
    }
}
