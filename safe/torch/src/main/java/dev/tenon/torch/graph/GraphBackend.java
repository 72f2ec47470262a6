package dev.tenon.torch.graph;

import dev.tenon.Backend;
import dev.tenon.LoadOptions;
import dev.tenon.ModelFormat;
import dev.tenon.RuntimeInfo;
import dev.tenon.pass.PassPipeline;
import dev.tenon.torch.internal.TorchBackend;
import java.nio.file.Path;
import java.util.List;

/** A provider whose models are graphs that it builds, and that run on the PyTorch back end. Thread-safe. */
public abstract class GraphBackend implements Backend {
    private final Backend runtime = new TorchBackend();

    /** Loads nothing native. */
    protected GraphBackend() {}

    /** Reads a model into a {@link GraphBuilder}, and returns the result of {@link GraphBuilder#build}. */
    protected abstract LoadedModel buildModel(Location location, LoadOptions options);

    /** Checks the options that concern the runtime. A subclass checks {@link LoadOptions#outputs}. */
    @Override
    public void validate(ModelFormat format, LoadOptions options) {
        runtime.validate(format, options.withOutputs(List.of()));
    }

    @Override
    public final RuntimeInfo start() {
        return runtime.start();
    }

    @Override
    public final void loadOpLibrary(Path library) {
        runtime.loadOpLibrary(library);
    }

    @Override
    public final LoadedModel load(Location location, LoadOptions options) {
        // Passes rewrite in place, so the fallback builds the graph again.
        return PassPipeline.runWithFallback(
                () -> buildModel(location, options), _ -> buildModel(location, options.withRewrites(false)));
    }
}
