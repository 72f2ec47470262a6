package dev.tenon.isolation.protocol;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Signature;
import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.ModelSummary;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** The encodings of the provider interface's values, each writer beside its reader. */
public final class Codecs {
    private Codecs() {}

    /** Every option but process isolation and the memory limit, which are the application's to apply. */
    public static void writeOptions(MessageWriter writer, LoadOptions options) {
        writer.writeStrings(options.tags());
        writer.writeStrings(options.outputs());
        writer.writeInt(options.threads());
        writeDuration(writer, options.tuningBudget());
        writer.writeBoolean(options.rewrites());
        writer.writeBoolean(options.bfloat16());
        writer.writeBoolean(options.int8());
        writer.writeList(options.opLibraries(), library -> writer.writeString(library.toString()));
        writer.writeNullable(options.sample(), sample -> writer.writeMap(sample, writer::writeTensor));
    }

    public static LoadOptions readOptions(MessageReader reader) {
        LoadOptions options = LoadOptions.defaults()
                .withTags(reader.readStrings())
                .withOutputs(reader.readStrings())
                .withThreads(reader.readInt())
                .withTuningBudget(readDuration(reader))
                .withRewrites(reader.readBoolean())
                .withBfloat16(reader.readBoolean())
                .withInt8(reader.readBoolean())
                .withOpLibraries(reader.readList(() -> Path.of(reader.readString())));
        Map<String, Tensor> sample = reader.readNullable(() -> reader.readMap(reader::readTensor));
        return sample == null ? options : options.withSample(sample);
    }

    public static void writeArguments(MessageWriter writer, Arguments arguments) {
        writer.writeInt(arguments.values().length);
        for (Tensor value : arguments.values()) {
            writer.writeNullable(value, writer::writeTensor);
        }
        writer.writeMap(arguments.nested(), writer::writeTensor);
        writer.writeStrings(arguments.none());
    }

    public static Arguments readArguments(MessageReader reader) {
        Tensor[] values = new Tensor[reader.readInt()];
        for (int i = 0; i < values.length; i++) {
            if (reader.readBoolean()) {
                values[i] = reader.readTensor();
            }
        }
        return new Arguments(values, reader.readMap(reader::readTensor), Set.copyOf(reader.readStrings()));
    }

    public static void writeResults(MessageWriter writer, Results results) {
        writer.writeStrings(results.names());
        for (Tensor value : results.values()) {
            writer.writeTensor(value);
        }
    }

    public static Results readResults(MessageReader reader) {
        var names = reader.readStrings();
        Tensor[] values = new Tensor[names.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = reader.readTensor();
        }
        return new Results(names, values);
    }

    public static void writeSummary(MessageWriter writer, ModelSummary summary) {
        writer.writeLong(summary.parameters());
        writer.writeMap(summary.operations(), writer::writeInt);
    }

    public static ModelSummary readSummary(MessageReader reader) {
        return new ModelSummary(reader.readLong(), reader.readMap(reader::readInt));
    }

    public static void writePlan(MessageWriter writer, Plan plan) {
        writer.writeString(plan.name());
        writer.writeString(plan.reason());
        writer.writeStrings(plan.rewrites());
        writer.writeList(plan.trials(), trial -> {
            writer.writeString(trial.name());
            writer.writeNullable(trial.time(), time -> writeDuration(writer, time));
            writer.writeString(trial.verdict());
        });
    }

    public static Plan readPlan(MessageReader reader) {
        return new Plan(
                reader.readString(),
                reader.readString(),
                reader.readStrings(),
                reader.readList(() -> new Plan.Trial(
                        reader.readString(), reader.readNullable(() -> readDuration(reader)), reader.readString())));
    }

    static void writeSignature(MessageWriter writer, Signature signature) {
        writer.writeString(signature.name());
        writer.writeList(signature.inputs(), spec -> writeSpec(writer, spec));
        writer.writeList(signature.outputs(), spec -> writeSpec(writer, spec));
        writer.writeBoolean(signature.changesState());
    }

    static Signature readSignature(MessageReader reader) {
        return new Signature(
                reader.readString(),
                reader.readList(() -> readSpec(reader)),
                reader.readList(() -> readSpec(reader)),
                reader.readBoolean());
    }

    private static void writeSpec(MessageWriter writer, TensorSpec spec) {
        writer.writeString(spec.name());
        writer.writeNullable(spec.dtype(), writer::writeEnum);
        writer.writeNullable(spec.shape(), shape -> writer.writeList(shape, writer::writeLong));
        writer.writeEnum(spec.kind());
        writer.writeBoolean(spec.optional());
    }

    private static TensorSpec readSpec(MessageReader reader) {
        return new TensorSpec(
                reader.readString(),
                reader.readNullable(() -> reader.readEnum(DType.values())),
                reader.readNullable(() -> reader.readList(reader::readLong)),
                reader.readEnum(TensorSpec.Kind.values()),
                reader.readBoolean());
    }

    private static void writeDuration(MessageWriter writer, Duration duration) {
        writer.writeString(duration.toString());
    }

    private static Duration readDuration(MessageReader reader) {
        return Duration.parse(reader.readString());
    }
}
