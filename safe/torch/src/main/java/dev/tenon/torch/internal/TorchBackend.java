package dev.tenon.torch.internal;

import dev.tenon.Backend;
import dev.tenon.LoadOptions;
import dev.tenon.ModelFormat;
import dev.tenon.RuntimeInfo;
import dev.tenon.files.Staging;
import dev.tenon.pass.PassPipeline;
import dev.tenon.spi.OptionChecks;
import dev.tenon.torch.internal.boxed.TorchRuntime;
import dev.tenon.torch.internal.export.ExportedProgram;
import dev.tenon.torch.internal.guard.AllocationGuard;
import dev.tenon.torch.internal.run.GraphStatistics;
import dev.tenon.torch.internal.run.PreparedModel;
import dev.tenon.torch.internal.run.Program;
import dev.tenon.torch.internal.script.ScriptModule;
import dev.tenon.torch.internal.vision.VisionOperators;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** Reads either format into plain graphs, and hands them to the one runner. */
public final class TorchBackend implements Backend {
    @Override
    public Set<ModelFormat> formats() {
        return Set.of(ModelFormat.TORCHSCRIPT, ModelFormat.PT2);
    }

    @Override
    public @Nullable Location recognize(Path path, Staging staging) throws IOException {
        return TorchFiles.recognize(path, staging);
    }

    @Override
    public void validate(ModelFormat format, LoadOptions options) {
        OptionChecks.requireNoOutputs(format, options);
        OptionChecks.requireDefaultTags(format, options);
    }

    @Override
    public RuntimeInfo start() {
        RuntimeInfo runtime = TorchRuntime.start();
        VisionOperators.defineSchemas();
        return runtime;
    }

    /** A library registers its operators as it loads. */
    @Override
    public void loadOpLibrary(Path library) {
        start();
        System.load(library.toString());
    }

    @Override
    public LoadedModel load(Location location, LoadOptions options) {
        start();
        AllocationGuard.install();
        // Passes rewrite in place, so the fallback reads the file again.
        return PassPipeline.runWithFallback(
                () -> read(location, options), _ -> read(location, options.withRewrites(false)));
    }

    private static LoadedModel read(Location location, LoadOptions options) {
        GraphStatistics statistics = new GraphStatistics();
        List<Program> programs;
        if (location.format() == ModelFormat.PT2) {
            programs = ExportedProgram.read(location.path());
            programs.forEach(statistics::add);
        } else {
            programs = ScriptModule.read(location.path(), options.rewrites(), statistics);
        }
        return PreparedModel.open(programs, statistics, options);
    }
}
