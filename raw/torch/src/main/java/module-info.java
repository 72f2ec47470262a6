/** JavaCPP classes over libtorch. */
module dev.tenon.raw.torch {
    requires transitive dev.tenon.raw.loader;
    requires static org.jetbrains.annotations;

    exports dev.tenon.raw.torch;

    provides dev.tenon.raw.loader.NativeRuntime with
            dev.tenon.raw.torch.LibTorch;
}
