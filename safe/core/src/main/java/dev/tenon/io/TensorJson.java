package dev.tenon.io;

import static dev.tenon.support.Checks.requireNonNull;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.stream.JsonWriter;
import dev.tenon.DType;
import dev.tenon.RunOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.support.Text;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.NotNull;

/** Named tensors as a JSON object of nested arrays, typed by a function's signature. Thread-safe. */
public final class TensorJson {
    private TensorJson() {}

    /**
     * The arguments of one call. Immutable.
     *
     * @param tensors the values, by flat name
     * @param none the names that were {@code null}, for {@link RunOptions#withNone}
     */
    public record Inputs(
            @NotNull Map<@NotNull String, @NotNull Tensor> tensors,
            @NotNull Set<@NotNull String> none) {
        /** Copies both. */
        public Inputs(@NotNull Map<@NotNull String, @NotNull Tensor> tensors, @NotNull Set<@NotNull String> none) {
            this.tensors = Collections.unmodifiableMap(new LinkedHashMap<>(tensors));
            this.none = Set.copyOf(none);
        }

        /** The default options, with {@link #none}. */
        public @NotNull RunOptions options() {
            return RunOptions.defaults().withNone(none);
        }
    }

    /**
     * Reads an object of names and nested arrays, or the bare value of the only required spec. Names and shapes are
     * left for the call to check.
     *
     * @throws IllegalArgumentException if the JSON is invalid or a value doesn't fit its dtype, naming the place
     */
    public static @NotNull Inputs read(@NotNull String json, @NotNull List<@NotNull TensorSpec> specs) {
        return new JsonBinder(requireNonNull(specs, "specs")).bind(JsonTree.parse(requireNonNull(json, "json")));
    }

    /** Like {@link #read(String, List)}, for JSON that is the value of one name. */
    public static @NotNull Inputs read(
            @NotNull String name, @NotNull String json, @NotNull List<@NotNull TensorSpec> specs) {
        return new JsonBinder(requireNonNull(specs, "specs"))
                .bind(requireNonNull(name, "name"), JsonTree.parse(requireNonNull(json, "json")));
    }

    /** Saves what {@link #write(Map)} gives, or leaves an existing file as it was. */
    public static void write(@NotNull Path path, @NotNull Map<@NotNull String, @NotNull Tensor> tensors) {
        byte[] json = (write(tensors) + "\n").getBytes(UTF_8);
        FileAccess.write(path, stream -> stream.write(json));
    }

    /** One line of strict JSON with every control character escaped, which {@link #read} takes back. */
    public static @NotNull String write(@NotNull Map<@NotNull String, @NotNull Tensor> tensors) {
        StringWriter text = new StringWriter();
        try (JsonWriter json = new JsonWriter(text)) {
            json.beginObject();
            for (Map.Entry<String, Tensor> named :
                    requireNonNull(tensors, "tensors").entrySet()) {
                Tensor tensor = requireNonNull(named.getValue(), "a tensor");
                json.name(requireNonNull(named.getKey(), "a tensor's name"));
                if (tensor.size() == 0) {
                    json.beginArray().endArray();
                } else {
                    writeAxis(json, tensor.shape(), 0, 0, elementsOf(tensor, json));
                }
            }
            json.endObject();
        } catch (IOException e) {
            throw TenonException.of(e);
        }
        return Text.printable(text.toString());
    }

    private interface Elements {
        void write(int index) throws IOException;
    }

    private static void writeAxis(JsonWriter json, long[] shape, int axis, int outer, Elements elements)
            throws IOException {
        if (axis == shape.length) {
            elements.write(outer);
            return;
        }
        json.beginArray();
        int length = (int) shape[axis];
        for (int i = 0; i < length; i++) {
            writeAxis(json, shape, axis + 1, outer * length + i, elements);
        }
        json.endArray();
    }

    private static Elements elementsOf(Tensor tensor, JsonWriter json) {
        DType dtype = tensor.dtype();
        Tensor flat = tensor.reshape(tensor.size());
        if (dtype == DType.STRING) {
            return i -> writeString(json, flat.getBytes(i));
        }
        if (dtype == DType.BOOL) {
            return i -> json.value(flat.getBoolean(i));
        }
        if (dtype == DType.UINT64) {
            return i -> json.jsonValue(Long.toUnsignedString(flat.getLong(i)));
        }
        if (dtype.isInteger()) {
            return i -> json.value(flat.getLong(i));
        }
        boolean wide = dtype == DType.FLOAT64 || dtype == DType.COMPLEX128;
        double[] numbers = tensor.toDoubleArray();
        if (!dtype.isComplex()) {
            return i -> writeFloat(json, numbers[i], wide);
        }
        return i -> {
            writeFloat(json.beginArray(), numbers[2 * i], wide);
            writeFloat(json, numbers[2 * i + 1], wide);
            json.endArray();
        };
    }

    private static void writeFloat(JsonWriter json, double value, boolean wide) throws IOException {
        if (Double.isFinite(value)) {
            json.jsonValue(wide ? Double.toString(value) : Float.toString((float) value));
        } else {
            json.value(Double.toString(value));
        }
    }

    private static void writeString(JsonWriter json, byte[] bytes) throws IOException {
        String text = new String(bytes, UTF_8);
        if (Arrays.equals(text.getBytes(UTF_8), bytes)) {
            json.value(text);
        } else {
            json.beginObject()
                    .name(JsonElements.BASE64)
                    .value(Base64.getEncoder().encodeToString(bytes))
                    .endObject();
        }
    }
}
