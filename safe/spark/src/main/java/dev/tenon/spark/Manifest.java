package dev.tenon.spark;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;

/**
 * All about a packed model but its bytes, so that a schema can be checked without a runtime. It is part of the saved
 * form: a change to these records needs a new {@link #VERSION}.
 *
 * @param sha256 of the model's bytes
 */
record Manifest(int version, String sha256, String function, Options options, List<Port> inputs, List<Port> outputs)
        implements Serializable {
    static final int VERSION = 2;

    private static final Gson JSON = new GsonBuilder().setPrettyPrinting().create();

    /** The load options that decide what a model computes, and where. Version 1 has no {@code int8} and none after it. */
    record Options(
            List<String> tags,
            List<String> outputs,
            boolean rewrites,
            boolean bfloat16,
            List<String> opLibraries,
            boolean int8,
            boolean processIsolation,
            long memoryLimit)
            implements Serializable {
        static Options of(LoadOptions options) {
            return new Options(
                    options.tags(),
                    options.outputs(),
                    options.rewrites(),
                    options.bfloat16(),
                    options.opLibraries().stream().map(Path::toString).toList(),
                    options.int8(),
                    options.processIsolation(),
                    options.memoryLimit());
        }

        LoadOptions toLoadOptions() {
            return LoadOptions.defaults()
                    .withTags(tags)
                    .withOutputs(outputs)
                    .withRewrites(rewrites)
                    .withBfloat16(bfloat16)
                    .withInt8(int8)
                    .withProcessIsolation(processIsolation)
                    .withMemoryLimit(memoryLimit)
                    .withOpLibraries(opLibraries.stream().map(Path::of).toList());
        }
    }

    /** What every version has. */
    private record Header(int version) {}

    static Manifest parse(String json) {
        Header header = JSON.fromJson(json, Header.class);
        if (header == null || header.version() < 1) {
            throw new JsonParseException("It has no version");
        }
        int version = header.version();
        if (version > VERSION) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_FORMAT,
                    "it was saved in version " + version + " of the format, but this tenon-spark reads versions up to "
                            + VERSION + "; upgrade tenon-spark");
        }
        return JSON.fromJson(json, Manifest.class);
    }

    Manifest withCurrentVersion() {
        return new Manifest(VERSION, sha256, function, options, inputs, outputs);
    }

    String toJson() {
        return JSON.toJson(this) + "\n";
    }
}
