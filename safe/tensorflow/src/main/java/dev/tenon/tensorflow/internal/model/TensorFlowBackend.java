package dev.tenon.tensorflow.internal.model;

import static dev.tenon.raw.tensorflow.CoreApi.TF_Version;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_DeleteLibraryHandle;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_LoadLibrary;

import dev.tenon.Backend;
import dev.tenon.Backend.LoadedModel;
import dev.tenon.LoadOptions;
import dev.tenon.ModelFormat;
import dev.tenon.RuntimeInfo;
import dev.tenon.TenonException;
import dev.tenon.files.Staging;
import dev.tenon.raw.tensorflow.TensorFlowLibrary;
import dev.tenon.spi.OptionChecks;
import dev.tenon.tensorflow.internal.Statuses;
import dev.tenon.tensorflow.internal.TensorFlowRuntime;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.GraphDef;

/** The service through which core loads TensorFlow's formats. */
public final class TensorFlowBackend implements Backend {
    @Override
    public Set<ModelFormat> formats() {
        return Set.of(ModelFormat.SAVED_MODEL, ModelFormat.GRAPH_DEF);
    }

    @Override
    public @Nullable Location recognize(Path path, Staging staging) throws IOException {
        return TensorFlowFiles.recognize(path, staging);
    }

    @Override
    public void validate(ModelFormat format, LoadOptions options) {
        if (format == ModelFormat.SAVED_MODEL) {
            OptionChecks.requireNoOutputs(format, options);
        } else {
            OptionChecks.requireDefaultTags(format, options);
        }
    }

    @Override
    public RuntimeInfo start() {
        TensorFlowRuntime.ensureLoaded();
        return new RuntimeInfo(
                "TensorFlow",
                TF_Version(),
                new TensorFlowLibrary().bundles().get(0).load());
    }

    @Override
    public LoadedModel load(Location location, LoadOptions options) {
        TensorFlowRuntime.ensureLoaded();
        Path path = location.path();
        boolean isDirectory = location.format() == ModelFormat.SAVED_MODEL;
        GraphFile file = GraphFile.read(isDirectory ? SavedModelReader.graphPath(path) : path);
        ModelResources resources = new ModelResources(file, options.maxThreads());
        try {
            List<String> tags = options.tags();
            SavedGraph saved = isDirectory
                    ? new SavedModelReader(path, file, tags).read()
                    : GraphDefReader.read(file.graphDef(), options.outputs());
            Supplier<GraphDef> whole =
                    isDirectory ? () -> SavedModelReader.metaGraph(file, tags).getGraphDef() : file::graphDef;
            List<TensorFlowFunction> functions = new ModelBuilder(saved, options, resources).build(whole);
            return new TensorFlowModel(functions, GraphStatistics.collect(saved), whole, resources);
        } catch (RuntimeException | Error e) {
            resources.close();
            throw e;
        }
    }

    /** TensorFlow remembers the libraries that it has loaded, so loading one again does nothing. */
    @Override
    public void loadOpLibrary(Path library) {
        TensorFlowRuntime.ensureLoaded();
        try {
            TF_DeleteLibraryHandle(Statuses.call(status -> TF_LoadLibrary(library.toString(), status)));
        } catch (TenonException e) {
            throw (UnsatisfiedLinkError) new UnsatisfiedLinkError(e.getMessage()).initCause(e);
        }
    }
}
