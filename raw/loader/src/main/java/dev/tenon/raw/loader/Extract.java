package dev.tenon.raw.loader;

import java.util.List;
import java.util.ServiceLoader;
import org.jetbrains.annotations.NotNull;

/**
 * Fills the cache for every runtime on the class path, and checks that each loads. Run it when an image is built: the
 * application then starts without writing anything.
 */
public final class Extract {
    private Extract() {}

    /** Takes the cache directory as its one optional argument, and prints the directories that hold the libraries. */
    public static void main(@NotNull String @NotNull [] args) {
        if (args.length > 1 || (args.length == 1 && args[0].startsWith("-"))) {
            fail("Usage: java -cp CLASS_PATH " + Extract.class.getName() + " [CACHE_DIRECTORY]");
        }
        if (args.length == 1) {
            System.setProperty(LibraryCache.PROPERTY, args[0]);
        }
        List<NativeRuntime> runtimes = ServiceLoader.load(NativeRuntime.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
        if (runtimes.isEmpty()) {
            fail("No runtime is on the class path. Add dev.tenon:tenon-tensorflow or dev.tenon:tenon-torch.");
        }
        try {
            for (NativeRuntime runtime : runtimes) {
                runtime.bundles().forEach(bundle -> System.out.println(bundle.load()));
            }
        } catch (UnsatisfiedLinkError e) {
            fail(String.valueOf(e.getMessage()));
        }
    }

    private static void fail(String message) {
        System.err.println(message);
        System.exit(1);
    }
}
