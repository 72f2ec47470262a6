package dev.tenon.spark;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFile;
import dev.tenon.ModelFunction;
import dev.tenon.TenonException;
import dev.tenon.support.Names;
import dev.tenon.support.Text;
import java.io.IOException;
import java.io.Serial;
import java.io.Serializable;
import java.nio.file.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jetbrains.annotations.Nullable;

/** A copy of a model on the driver's heap, which no later change to its files can touch. Thread-safe. */
final class PackedModel implements Serializable {
    @Serial
    private static final long serialVersionUID = 1L;

    final Manifest manifest;
    final ModelBytes bytes;

    private transient @Nullable SparkContext shippedIn;
    /** Plain arrays, which every serializer takes without registration. */
    private transient @Nullable Broadcast<byte[][]> shipped;

    PackedModel(Manifest manifest, ModelBytes bytes) {
        this.manifest = manifest;
        this.bytes = bytes;
    }

    /** Loads the copy once, so that a bad model fails here and not in a task. */
    static PackedModel of(Path path, @Nullable String functionName, LoadOptions options) {
        Manifest.Options kept = Manifest.Options.of(options);
        try (ModelFile file = ModelFile.open(path)) {
            ModelBytes bytes = ModelBytes.read(file);
            try (Model model = Model.load(bytes.stream(), kept.toLoadOptions())) {
                ModelFunction function = functionName == null ? model.defaultFunction() : model.function(functionName);
                if (function.changesState()) {
                    throw new IllegalArgumentException("function " + Names.quote(function.name())
                            + " changes the model's state, so its results would depend on how Spark schedules tasks");
                }
                Ports ports = Ports.of(function, options.sample());
                return new PackedModel(
                        new Manifest(
                                Manifest.VERSION,
                                bytes.sha256(),
                                function.name(),
                                kept,
                                ports.inputs(),
                                ports.outputs()),
                        bytes);
            }
        } catch (IOException e) {
            throw TenonException.of(e);
        } catch (TenonException | IllegalArgumentException e) {
            throw TenonException.addContext("Cannot score with " + Text.printable(path.toString()), e);
        }
    }

    /** Broadcasts the bytes, once for each Spark application. */
    synchronized Broadcast<byte[][]> ship(SparkContext context) {
        if (shipped == null || !context.equals(shippedIn)) {
            shipped = JavaSparkContext.fromSparkContext(context).broadcast(bytes.pieces);
            shippedIn = context;
        }
        return shipped;
    }
}
