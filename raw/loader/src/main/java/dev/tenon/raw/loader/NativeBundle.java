package dev.tenon.raw.loader;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.bytedeco.javacpp.Loader;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Native libraries that are loaded together from one directory, for the life of the process. They are extracted from
 * jars, unless the user has installed them. Thread-safe.
 *
 * <p>Libraries are named as JavaCPP names them ({@code torch_cpu}, {@code gomp@.1}). A preset that later asks for one
 * by the same name gets the file that is already loaded.
 */
public final class NativeBundle {
    /** A string constant is one object in the whole JVM, so this lock also holds between class loaders. */
    private static final Object LOCK = "dev.tenon.raw.loader.lock";

    private enum Kind {
        SHARED,
        OPTIONAL,
        GLOBAL,
        JNI
    }

    private record Library(Kind kind, String name, String artifact, String resourceDirectory) {}

    private final String name;
    private final Class<?> anchor;
    private final List<Library> libraries;
    private final Map<String, String> aliases;
    private final Map<String, String> environment;
    private final @Nullable Path installDirectory;
    private final String alternative;
    private volatile @Nullable Path loadedFrom;

    private NativeBundle(Builder builder) {
        name = builder.name;
        anchor = builder.anchor;
        libraries = List.copyOf(builder.libraries);
        aliases = Map.copyOf(builder.aliases);
        environment = Map.copyOf(builder.environment);
        installDirectory = builder.installDirectory;
        alternative = builder.alternative;
    }

    /**
     * Starts a bundle.
     *
     * @param name names the bundle in messages, and its directory in the cache
     * @param anchor a class whose loader sees the jars
     */
    public static @NotNull Builder named(@NotNull String name, @NotNull Class<?> anchor) {
        return new Builder(name, anchor);
    }

    /** Whether the user asked for the runtimes' own logs, with the system property {@code tenon.nativeLogs}. */
    public static boolean nativeLogs() {
        return Boolean.getBoolean("tenon.nativeLogs");
    }

    /** False only while JavaCPP generates the JNI, when classes are initialised but nothing can be loaded. */
    public static boolean canLoad() {
        return Loader.isLoadLibraries();
    }

    /** The platform of this JVM, as the jars' classifiers spell it, such as {@code linux-arm64}. */
    public static @NotNull String getPlatform() {
        return Host.platform();
    }

    /** This platform's file name for a library: {@code libgomp.so.1} for {@code gomp@.1}. */
    public static @NotNull String getFileName(@NotNull String library) {
        return Host.fileName(library);
    }

    /** The file that a library was loaded from, by anyone in the process; null if it isn't loaded. */
    public static @Nullable Path findLoaded(@NotNull String library) {
        return Host.isSupported() ? DynamicLinker.findLoaded(Host.fileName(library)) : null;
    }

    /**
     * Extracts and loads the libraries unless that is done, and returns their directory.
     *
     * @throws UnsatisfiedLinkError naming the cause and the fix. A later call tries again.
     */
    public @NotNull Path load() {
        Path directory = loadedFrom;
        return directory != null ? directory : loadOnce();
    }

    private Path loadOnce() {
        // An interrupt would close the cache's lock file, and fail a class initialiser for good.
        boolean interrupted = Thread.interrupted();
        try {
            synchronized (LOCK) {
                Path directory = loadedFrom;
                if (directory == null) {
                    Host.requireSupported();
                    directory = installDirectory != null ? loadInstalled(installDirectory) : extractAndLink();
                    System.getLogger("dev.tenon")
                            .log(System.Logger.Level.DEBUG, "Loaded {0} from {1}", name, directory);
                    loadedFrom = directory;
                }
                return directory;
            }
        } catch (IOException | RuntimeException e) {
            String cause = e instanceof IOException ? e.getMessage() : e.toString();
            UnsatisfiedLinkError error = new UnsatisfiedLinkError("Cannot load " + name + ": " + cause + alternative);
            error.initCause(e);
            throw error;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Path loadInstalled(Path directory) throws IOException {
        environment.forEach(DynamicLinker::setDefaultEnvironment);
        // Ahead of the loader's own library, which would bring in the system's libstdc++: a conda environment needs
        // its own, newer one.
        for (Library library : libraries) {
            Path file = directory.resolve(Host.fileName(library.name()));
            if (library.kind() == Kind.SHARED || (library.kind() == Kind.GLOBAL && Files.exists(file))) {
                DynamicLinker.open(file, library.kind() == Kind.GLOBAL);
            }
        }
        LibraryLoader.start();
        for (Library library : libraries) {
            if (findLoaded(library.name()) != null) {
                LibraryLoader.loadShared(library.name(), directory);
            }
        }
        return directory;
    }

    private Path extractAndLink() throws IOException {
        LibraryLoader.start();
        List<Map.Entry<Library, LibraryResource>> found = findLibraries();
        Map<String, String> links = new LinkedHashMap<>();
        aliases.forEach((alias, library) -> links.put(Host.fileName(alias), Host.fileName(library)));
        Path directory =
                new LibraryCache(name, found.stream().map(Map.Entry::getValue).toList(), links).extract();
        environment.forEach(DynamicLinker::setDefaultEnvironment);
        for (Map.Entry<Library, LibraryResource> entry : found) {
            Library library = entry.getKey();
            if (library.kind() == Kind.JNI) {
                LibraryLoader.loadJni(library.name(), directory);
            } else if (LibraryLoader.loadShared(library.name(), directory).startsWith(directory)) {
                JavaCppCache.offer(
                        entry.getValue(), directory.resolve(entry.getValue().fileName()));
            }
        }
        for (String alias : aliases.keySet()) {
            LibraryLoader.loadShared(alias, directory);
        }
        return directory;
    }

    private List<Map.Entry<Library, LibraryResource>> findLibraries() throws IOException {
        List<Map.Entry<Library, LibraryResource>> found = new ArrayList<>();
        for (Library library : libraries) {
            LibraryResource resource = library.kind() == Kind.OPTIONAL
                    ? LibraryResource.find(anchor, library.resourceDirectory(), library.name())
                    : LibraryResource.require(anchor, library.artifact(), library.resourceDirectory(), library.name());
            if (resource != null) {
                found.add(Map.entry(library, resource));
            }
        }
        return found;
    }

    /** Lists a bundle's libraries, each after those that it needs. Not thread-safe. */
    public static final class Builder {
        private final String name;
        private final Class<?> anchor;
        private final List<Library> libraries = new ArrayList<>();
        private final Map<String, String> aliases = new LinkedHashMap<>();
        private final Map<String, String> environment = new LinkedHashMap<>();
        private String artifact = "";
        private String resourceDirectory = "";
        private @Nullable Path installDirectory;
        private String alternative = "";

        private Builder(String name, Class<?> anchor) {
            this.name = name;
            this.anchor = anchor;
        }

        /** Says where the next libraries are: a Maven artifact, and the directory in it above the platform's. */
        public @NotNull Builder from(@NotNull String artifact, @NotNull String resourceDirectory) {
            this.artifact = artifact;
            this.resourceDirectory = resourceDirectory;
            return this;
        }

        /** Loads the libraries from a directory, and extracts nothing. Optional ones load only as dependencies. */
        public @NotNull Builder installedIn(@NotNull Path directory) {
            installDirectory = directory;
            return this;
        }

        /** Adds a sentence to each failure's message, on what else the user can do. */
        public @NotNull Builder alternative(@NotNull String sentence) {
            alternative = " " + sentence;
            return this;
        }

        /** Adds an optional library of an installed bundle, whose symbols all later libraries can use. */
        public @NotNull Builder globalLibrary(@NotNull String library) {
            return add(Kind.GLOBAL, library);
        }

        /** Adds a library that the whole process shares. */
        public @NotNull Builder library(@NotNull String library) {
            return add(Kind.SHARED, library);
        }

        /** Adds a shared library that only some platforms have. */
        public @NotNull Builder optionalLibrary(@NotNull String library) {
            return add(Kind.OPTIONAL, library);
        }

        /** Adds a library of JNI functions, of which each class loader gets its own. */
        public @NotNull Builder jni(@NotNull String library) {
            return add(Kind.JNI, library);
        }

        /** Gives a library a second file name, for those that were linked against that name. */
        public @NotNull Builder alias(@NotNull String alias, @NotNull String library) {
            aliases.put(alias, library);
            return this;
        }

        /** Sets an environment variable for native code before the libraries load, unless the user has set it. */
        public @NotNull Builder environment(@NotNull String variable, @NotNull String value) {
            environment.put(variable, value);
            return this;
        }

        /** The bundle, not yet loaded. */
        public @NotNull NativeBundle build() {
            return new NativeBundle(this);
        }

        private Builder add(Kind kind, String library) {
            libraries.add(new Library(kind, library, artifact, resourceDirectory));
            return this;
        }
    }
}
