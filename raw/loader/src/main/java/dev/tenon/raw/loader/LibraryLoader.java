package dev.tenon.raw.loader;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.jetbrains.annotations.Nullable;

/**
 * Loads extracted libraries, and tells JavaCPP about them. A second copy of a runtime in one process aborts it, so
 * whoever comes second, Tenon or a JavaCPP preset, must take the files of whoever came first.
 */
final class LibraryLoader {
    private static final String OWN_LIBRARY = "jnitenon_loader";
    private static final String JAVACPP = "org.bytedeco.javacpp.";

    private static boolean started;

    private LibraryLoader() {}

    /** Loads the loader's own library. Callers hold the loading lock. */
    static void start() throws IOException {
        if (started) {
            return;
        }
        configureJavaCpp();
        LibraryResource own = LibraryResource.require(
                LibraryLoader.class, "dev.tenon:tenon-raw-loader", "dev/tenon/raw/loader", OWN_LIBRARY);
        loadJni(OWN_LIBRARY, new LibraryCache("loader", List.of(own), Map.of()).extract());
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(null, ExitGuard::guardExit, "tenon-exit", 0, false));
        } catch (IllegalStateException alreadyShuttingDown) {
            ExitGuard.guardExit();
        }
        started = true;
    }

    private static void configureJavaCpp() {
        // By default JavaCPP throws OutOfMemoryError once the process is four times the size of the heap.
        setDefault("maxPhysicalBytes", "maxphysicalbytes", "0");
        String cache = LibraryCache.configured();
        if (cache != null) {
            setDefault("cacheDir", "cachedir", cache + "/javacpp");
        }
        // Initialising Pointer takes JavaCPP's lock. Doing it first, outside that lock, rules out a deadlock.
        Pointer.isNull(null);
    }

    private static void setDefault(String name, String otherSpelling, String value) {
        if (System.getProperty(JAVACPP + name) == null && System.getProperty(JAVACPP + otherSpelling) == null) {
            System.setProperty(JAVACPP + name, value);
        }
    }

    /** Loads a library that has no JNI functions, unless the process has one of that name already. Returns the file in use. */
    static Path loadShared(String library, Path directory) throws IOException {
        String fileName = Host.fileName(library);
        Path file = Objects.requireNonNullElse(DynamicLinker.findLoaded(fileName), directory.resolve(fileName));
        DynamicLinker.open(file, false);
        ExitGuard.skipStaticDestructors();
        // As a preload: JavaCPP would copy a main library that another class loader holds.
        loadWithJavaCpp(library, OWN_LIBRARY, Objects.requireNonNull(file.getParent()));
        return file;
    }

    /** Loads a JNI library for this class loader. If another one holds the file, JavaCPP loads a copy. */
    static void loadJni(String library, Path directory) throws IOException {
        loadWithJavaCpp(null, library, directory);
    }

    /** JavaCPP remembers where it found each name, and looks no further when a preset asks for the same one. */
    private static void loadWithJavaCpp(@Nullable String preload, String library, Path directory) throws IOException {
        Properties properties = new Properties();
        properties.putAll(Loader.loadProperties());
        properties.setProperty("platform.preloadpath", directory.toString());
        properties.setProperty("platform.library", library);
        if (preload != null) {
            properties.setProperty("platform.preload", preload);
        }
        try {
            Loader.load(Host.class, properties, true);
        } catch (UnsatisfiedLinkError e) {
            // JavaCPP ends by trying java.library.path. The failure that matters is the cause of that one.
            String errorMessage = String.valueOf((e.getCause() != null ? e.getCause() : e).getMessage());
            throw new IOException(errorMessage + ". " + Host.suggestFix(errorMessage, directory), e);
        }
    }
}
