package dev.tenon.raw.torch;

import dev.tenon.raw.loader.NativeBundle;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * One build of libtorch: the one in the jars, or one that is installed in a directory.
 *
 * @param external whether it comes from elsewhere than the jars, so that its version is unknown
 */
record Distribution(NativeBundle bundle, boolean external) {
    private static final String PROPERTY = "tenon.torch.libraryPath";

    /** The glue reads libtorch's objects directly, so a version is listed only once check-headers has passed on it. */
    private static final List<String> VERIFIED_VERSIONS = List.of("2.10.0", "2.12.1");

    private static final String HOW_TO_INSTALL = "install PyTorch " + String.join(" or ", VERIFIED_VERSIONS)
            + " with pip or conda, and start the JVM with -D" + PROPERTY + "=DIRECTORY.";

    static Distribution select() {
        String configured = System.getProperty(PROPERTY, "");
        if (configured.isBlank() && NativeBundle.getPlatform().equals("linux-arm64")) {
            throw createError("Maven Central has no libtorch for linux-arm64. To use your own, " + HOW_TO_INSTALL);
        }
        Path loaded = NativeBundle.findLoaded("c10");
        try {
            Path inProcess = loaded == null ? null : getRealParent(loaded);
            Path directory = configured.isBlank() ? inProcess : findLibraryDirectory(Path.of(configured));
            if (directory != null && inProcess != null && !directory.equals(inProcess)) {
                throw createError(PROPERTY + " is " + configured + ", but the libtorch in " + inProcess
                        + " is already in the process, which can hold only one.");
            }
            return directory == null
                    ? new Distribution(describeJars(), false)
                    : new Distribution(describeInstallation(directory), true);
        } catch (IOException | InvalidPathException e) {
            throw createError("its directory can't be read: " + e);
        }
    }

    /** Loads libtorch, but not yet the glue, and returns the version. */
    String loadAndVerify() {
        Path directory = bundle.load();
        if (!external) {
            return LibTorch.VERSION;
        }
        String version = readVersion(directory.resolve(NativeBundle.getFileName("torch_cpu")));
        if (!VERIFIED_VERSIONS.contains(version)) {
            throw createError("the one in " + directory + " has version " + version + ", which Tenon does not support."
                    + " Keep it out of this process. Use the one in Tenon's jars, or " + HOW_TO_INSTALL);
        }
        return version;
    }

    /** Accepts the directory of the libraries, of the zip or Python package, or of the whole environment. */
    private static Path findLibraryDirectory(Path root) throws IOException {
        List<Path> candidates = new ArrayList<>(List.of(root, root.resolve("lib"), root.resolve("torch/lib")));
        if (Files.isDirectory(root.resolve("lib"))) {
            try (DirectoryStream<Path> pythons = Files.newDirectoryStream(root.resolve("lib"), "python3*")) {
                pythons.forEach(python -> candidates.add(python.resolve("site-packages/torch/lib")));
            }
        }
        String fileName = NativeBundle.getFileName("torch_cpu");
        for (Path candidate : candidates) {
            if (Files.isRegularFile(candidate.resolve(fileName))) {
                return getRealParent(candidate.resolve(fileName));
            }
        }
        throw createError(PROPERTY + " is " + root + ", which "
                + (Files.isDirectory(root) ? "has no " + fileName : "is not a directory")
                + ". Name a Python environment that has PyTorch, or an unpacked libtorch.");
    }

    /** conda's Python package holds only links, and a library finds its dependencies relative to its own path. */
    private static Path getRealParent(Path file) throws IOException {
        return Objects.requireNonNull(file.toRealPath().getParent());
    }

    private static String readVersion(Path library) {
        Optional<MemorySegment> function =
                SymbolLookup.libraryLookup(library, Arena.global()).find("aoti_torch_abi_version");
        if (function.isEmpty()) {
            return "2.9 or older";
        }
        try {
            long packed = (long) Linker.nativeLinker()
                    .downcallHandle(function.get(), FunctionDescriptor.of(ValueLayout.JAVA_LONG))
                    .invokeExact();
            return (packed >>> 56) + "." + (packed >>> 48 & 0xff) + "." + (packed >>> 40 & 0xff);
        } catch (Throwable e) {
            throw createError("the version of " + library + " can't be read: " + e);
        }
    }

    private static NativeBundle describeJars() {
        return createBuilder()
                .alternative("To use your own libtorch, " + HOW_TO_INSTALL)
                .from("org.bytedeco:openblas", "org/bytedeco/openblas")
                .optionalLibrary("gcc_s@.1.1")
                .optionalLibrary("quadmath@.0")
                .optionalLibrary("gfortran@.5")
                .library("openblas@.0")
                .alias("openblas_nolapack@.0", "openblas@.0")
                .from("org.bytedeco:pytorch", "org/bytedeco/pytorch")
                .optionalLibrary("gomp@.1")
                .optionalLibrary("iomp5")
                .library("c10")
                .library("torch_cpu")
                .library("torch")
                .build();
    }

    private static NativeBundle describeInstallation(Path directory) {
        return createBuilder()
                .installedIn(directory)
                // MKL loads its kernels later, and they need its other libraries' symbols to be global.
                .globalLibrary("torch_global_deps")
                .optionalLibrary("openblas@.0")
                .optionalLibrary("gomp@.1")
                .library("c10")
                .library("torch_cpu")
                // In a CUDA build, this one brings in the GPU kernels.
                .library("torch")
                .build();
    }

    /** The libraries read these variables once. What the user has set stays. */
    private static NativeBundle.Builder createBuilder() {
        NativeBundle.Builder bundle = NativeBundle.named("libtorch", LibTorch.class);
        // OpenBLAS's pool of threads would fight OpenMP's for the same cores.
        bundle.environment("OPENBLAS_NUM_THREADS", "1");
        // Huge pages for tensors of 2 MB and more, which otherwise take longer to fault in than to fill.
        bundle.environment("THP_MEM_ALLOC_ENABLE", "1");
        // ideep keeps this many compiled kernels of each kind for every calling thread, beside oneDNN's shared cache.
        // The default of 1,024 takes over 100 MB for each thread that sees random input sizes.
        bundle.environment("LRU_CACHE_CAPACITY", "128");
        if (System.getenv("OMP_WAIT_POLICY") == null) {
            // Once a second thread has made a call, OpenMP's workers sleep between two layers unless the policy is
            // active. The count keeps that from meaning minutes. A much lower one lets them sleep too, and they are
            // often woken on the caller's own core.
            bundle.environment("GOMP_SPINCOUNT", "100000").environment("OMP_WAIT_POLICY", "ACTIVE");
            // The same limit, in milliseconds, for LLVM's and Intel's OpenMP, which would otherwise spin for ever.
            bundle.environment("KMP_BLOCKTIME", "1");
        }
        return bundle;
    }

    private static UnsatisfiedLinkError createError(String cause) {
        return new UnsatisfiedLinkError("Cannot load libtorch: " + cause);
    }
}
