import dev.tenon.raw.loader.NativeRuntime;

/** Finds, extracts and loads native libraries. */
module dev.tenon.raw.loader {
    requires transitive org.bytedeco.javacpp;
    requires static org.jetbrains.annotations;

    exports dev.tenon.raw.loader;

    uses NativeRuntime;
}
