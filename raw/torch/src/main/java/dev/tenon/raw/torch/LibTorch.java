package dev.tenon.raw.torch;

import dev.tenon.raw.loader.NativeBundle;
import dev.tenon.raw.loader.NativeRuntime;
import java.nio.file.Path;
import java.util.List;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Loads libtorch and its JNI library. That is the libtorch that the system property {@code tenon.torch.libraryPath}
 * names, or else the one that is already in the process, or else the one in the jars. Thread-safe.
 */
public final class LibTorch implements NativeRuntime {
    /** The version in the jars, which the declarations are written for. */
    public static final @NotNull String VERSION = "2.10.0";

    /** Apart, so that a new version of Tenon doesn't extract libtorch again. */
    private static final NativeBundle JNI = NativeBundle.named("torch-jni", LibTorch.class)
            .from("dev.tenon:tenon-raw-torch", "dev/tenon/raw/torch")
            .jni("jnitenon_torch")
            .build();

    private static @Nullable Distribution selected;
    private static @Nullable String verifiedVersion;

    /** For {@link java.util.ServiceLoader}. */
    public LibTorch() {}

    /**
     * Loads the libraries unless that is done, and returns libtorch's directory.
     *
     * @throws UnsatisfiedLinkError naming the cause and the fix
     */
    public static @NotNull Path load() {
        getVersion();
        JNI.load();
        return selectDistribution().bundle().load();
    }

    /**
     * Loads libtorch unless that is done, and returns its version.
     *
     * @throws UnsatisfiedLinkError if it doesn't load, or is a version that the declarations were not checked against
     */
    public static synchronized @NotNull String getVersion() {
        if (verifiedVersion == null) {
            verifiedVersion = selectDistribution().loadAndVerify();
        }
        return verifiedVersion;
    }

    private static synchronized Distribution selectDistribution() {
        if (selected == null) {
            selected = Distribution.select();
        }
        return selected;
    }

    static void loadUnlessGenerating() {
        if (NativeBundle.canLoad()) {
            load();
        }
    }

    @Override
    public @NotNull List<@NotNull NativeBundle> bundles() {
        getVersion();
        return List.of(selectDistribution().bundle(), JNI);
    }
}
