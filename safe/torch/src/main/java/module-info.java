/** PyTorch models and operators, on libtorch. */
@SuppressWarnings("module") // dev.tenon.text is built after this module
module dev.tenon.torch {
    requires transitive dev.tenon;
    requires com.google.gson;
    requires dev.tenon.executor;
    requires dev.tenon.raw.torch;
    requires static org.jetbrains.annotations;

    provides dev.tenon.Backend with
            dev.tenon.torch.internal.TorchBackend;

    exports dev.tenon.torch;
    exports dev.tenon.torch.graph to
            dev.tenon.text;

    opens dev.tenon.torch.internal.archive to
            com.google.gson;
}
