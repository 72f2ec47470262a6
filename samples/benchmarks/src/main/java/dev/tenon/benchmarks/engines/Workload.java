package dev.tenon.benchmarks.engines;

import dev.tenon.Tensor;
import dev.tenon.io.Npy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * A model, without its extension, and its inputs as plain arrays.
 *
 * @param inputs sorted by name, which is also the order of the models' arguments
 */
public record Workload(Path model, List<Input> inputs) {
    /** The five small models. */
    public static final List<String> MODELS = List.of("tiny", "ranker", "mlp", "encoder", "resnet");

    /** A {@code float[]}, {@code long[]} or {@code String[]} with its name and shape. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Input(String name, Object data, long[] shape) {
        /** What a caller of Tenon does on every call. */
        public Tensor toTensor() {
            if (data instanceof float[] floats) {
                return Tensor.wrap(floats, shape);
            }
            return data instanceof long[] longs ? Tensor.wrap(longs, shape) : Tensor.of((String[]) data, shape);
        }
    }

    /** The directory of one runtime's models: {@code tensorflow} or {@code torch}. */
    public static Path directory(String runtime) {
        return Path.of(System.getProperty("models", "models"), runtime);
    }

    /** The models in a directory below that of all models. */
    public static List<String> listModels(String directory) throws IOException {
        try (Stream<Path> files = Files.list(directory(directory))) {
            return files.map(file -> String.valueOf(file.getFileName()))
                    .filter(name -> name.endsWith(".inputs"))
                    .map(name -> name.replace(".inputs", ""))
                    .sorted()
                    .toList();
        }
    }

    /** A benchmark model with its saved inputs, repeated {@code batch} times. */
    public static Workload of(String runtime, String model, int batch) {
        try (Stream<Path> files = Files.list(directory(runtime).resolve(model + ".inputs"))) {
            return new Workload(
                    directory(runtime).resolve(model),
                    files.sorted().map(file -> input(file, batch)).toList());
        } catch (IOException e) {
            throw new UncheckedIOException("Write the models with make_models.py first", e);
        }
    }

    /** {@code count} floats for the model that gives them back. */
    public static Workload floats(String runtime, int count) {
        return new Workload(
                directory(runtime).resolve("echo"), List.of(new Input("x", new float[count], new long[] {count})));
    }

    /** {@code count} strings of 5 to 45 bytes, a few of them not ASCII, for the model that gives them back. */
    public static Workload strings(String runtime, int count) {
        String[] texts = new String[count];
        Arrays.setAll(texts, i -> (i % 10 == 0 ? "wört" : "word").repeat(1 + i % 8) + i);
        return new Workload(
                directory(runtime).resolve("echo_text"), List.of(new Input("x", texts, new long[] {count})));
    }

    /** The model's file. */
    public Path file(String extension) {
        return Path.of(model + extension);
    }

    private static Input input(Path file, int batch) {
        Tensor tensor = Tensor.concat(Collections.nCopies(batch, Npy.read(file)));
        Object data = switch (tensor.dtype()) {
            case INT64 -> tensor.toLongArray();
            case STRING -> tensor.toStringArray();
            default -> tensor.toFloatArray();
        };
        // Interned, as the names that a caller writes in its source are.
        return new Input(String.valueOf(file.getFileName()).replace(".npy", "").intern(), data, tensor.shape());
    }
}
