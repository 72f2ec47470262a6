package dev.tenon.raw.tensorflow;

import dev.tenon.raw.loader.NativeBundle;
import dev.tenon.raw.loader.NativeRuntime;
import java.util.List;
import org.bytedeco.javacpp.annotation.Platform;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;

/** Loads TensorFlow and this binding. Thread-safe. */
@Properties(
        value =
                @Platform(
                        define = "STRING_BYTES_CHARSET \"UTF-8\"",
                        include = {
                            "c_types.h",
                            "c_functions.h",
                            "threads.h",
                            "tensors.h",
                            "eager.h",
                            "kernels.h",
                            "session_run.h"
                        }))
public final class TensorFlowLibrary implements NativeRuntime {
    private static final NativeBundle RUNTIME = NativeBundle.named("tensorflow", TensorFlowLibrary.class)
            .environment("TF_CPP_MIN_LOG_LEVEL", NativeBundle.nativeLogs() ? "0" : "3")
            // Otherwise the calling thread idles while oneDNN's work runs on the pool.
            .environment("TF_ONEDNN_THREADPOOL_USE_CALLER_THREAD", "1")
            .from("org.tensorflow:tensorflow-core-native:1.1.0", "org/tensorflow/internal/c_api")
            .optionalLibrary("omp-6196b3b5@.5")
            .library("tensorflow_framework@.2")
            .library("tensorflow_cc@.2")
            .build();

    private static final NativeBundle BINDING = NativeBundle.named("tensorflow-jni", TensorFlowLibrary.class)
            .from("dev.tenon:tenon-raw-tensorflow", "dev/tenon/raw/tensorflow")
            .jni("jnitenon_tensorflow")
            .build();

    private static volatile boolean loaded;

    /**
     * Loads the libraries unless that is done. Using any class of this package does it too, but a failure there is
     * explained only once.
     *
     * @throws UnsatisfiedLinkError naming the cause and the fix
     */
    public static void load() {
        if (!loaded) {
            RUNTIME.load();
            BINDING.load();
            loaded = true;
        }
    }

    /** For the initialiser of a class with native methods. */
    static void loadForClass() {
        if (NativeBundle.canLoad()) {
            load();
        }
    }

    @Override
    public @NotNull List<@NotNull NativeBundle> bundles() {
        return List.of(RUNTIME, BINDING);
    }
}
