package dev.tenon.torch.internal.archive;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import com.google.gson.TypeAdapter;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import dev.tenon.TenonException;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.archive.Operand.Literal;
import dev.tenon.torch.internal.archive.Operand.Ref;
import dev.tenon.torch.internal.archive.Operand.Sort;
import dev.tenon.torch.internal.boxed.Boxed;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/**
 * Binds the archive's JSON to records as it streams by, so that what isn't needed is never held. The format writes a
 * union as an object with one key.
 */
final class ExportJson {
    /** A model of a hundred layers has about a million. */
    static final int MAX_VALUES = 10_000_000;

    private static final Gson GSON = new GsonBuilder()
            .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
            .registerTypeAdapter(Operand.class, adapter(in -> operand(in, Sort.TENSOR)))
            .registerTypeAdapter(TensorMeta.Size.class, adapter(ExportJson::size))
            .registerTypeAdapter(ProgramFile.Role.class, adapter(ExportJson::role))
            .registerTypeAdapter(FxNode.Origin.class, adapter(ExportJson::origin))
            .create();

    private interface Read<T> {
        T from(JsonReader in) throws IOException;
    }

    private interface Variant<T> {
        T read(String tag) throws IOException;
    }

    private ExportJson() {}

    static <T> T read(Reader text, Class<T> type, String name) {
        JsonReader in = new JsonReader(text) {
            private int values;

            @Override
            public boolean hasNext() throws IOException {
                if (++values > MAX_VALUES) {
                    throw Refusals.pastLimit(name, MAX_VALUES + " values");
                }
                return super.hasNext();
            }
        };
        try {
            return Objects.requireNonNull(GSON.getAdapter(type).read(in));
        } catch (IOException | RuntimeException e) {
            // Gson wraps what a record's constructor throws, in a message that prints all its arguments.
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof TenonException refusal) {
                    throw refusal;
                }
            }
            throw Refusals.corrupt(name + " is malformed or nested too deep, at " + Names.quote(in.getPath()));
        }
    }

    /** A map in which no value is null. Names can be chosen to collide, which {@code Map.copyOf} takes badly. */
    static <T> Map<String, T> complete(Map<String, T> map) {
        map.values().forEach(Objects::requireNonNull);
        return Collections.unmodifiableMap(map);
    }

    private static Operand operand(JsonReader in, Sort sort) throws IOException {
        return union(in, tag -> tag.equals("as_name") ? new Ref(in.nextString(), sort) : operand(in, tag));
    }

    private static Operand operand(JsonReader in, String tag) throws IOException {
        return switch (tag) {
            case "as_tensor" -> new Ref(field(in, "name", JsonReader::nextString), Sort.TENSOR);
            case "as_optional_tensor" -> operand(in, Sort.TENSOR);
            case "as_sym_int" -> operand(in, Sort.INT);
            case "as_sym_float" -> operand(in, Sort.FLOAT);
            case "as_sym_bool" -> operand(in, Sort.BOOL);
            case "as_int" -> new Literal(integer(in));
            case "as_float" -> new Literal(real(in));
            case "as_bool" -> new Literal(in.nextBoolean());
            case "as_string" -> new Literal(in.nextString());
            case "as_complex" -> new Literal(complex(in));
            case "as_scalar_type" -> new Literal(Codes.scalarType(in.nextInt()));
            case "as_layout" -> new Literal(Codes.layout(in.nextInt()));
            case "as_memory_format" -> new Literal(Codes.memoryFormat(in.nextInt()));
            case "as_none" -> skipped(in, new Literal(null));
            case "as_device" -> skipped(in, new Literal(Boxed.Device.CPU));
            case "as_graph" ->
                new Operand.Subgraph(field(
                        in, "graph", graph -> GSON.getAdapter(FxGraph.class).read(graph)));
            case "as_int_lists" -> items(in, "as_ints");
            case "as_float_lists" -> items(in, "as_floats");
            case "as_nested_tensors" -> items(in, "as_tensors");
            case "as_tensors",
                    "as_optional_tensors",
                    "as_sym_ints",
                    "as_sym_floats",
                    "as_sym_bools",
                    "as_ints",
                    "as_floats",
                    "as_bools",
                    "as_strings" -> items(in, tag.substring(0, tag.length() - 1));
            default -> skipped(in, new Operand.Foreign(tag));
        };
    }

    private static Operand items(JsonReader in, String tag) throws IOException {
        List<Operand> items = new ArrayList<>();
        in.beginArray();
        while (in.hasNext()) {
            items.add(operand(in, tag));
        }
        in.endArray();
        return new Operand.Items(List.copyOf(items));
    }

    /** Python's integers are unbounded. One that is too large for libtorch can only be meant as a float. */
    private static Object integer(JsonReader in) throws IOException {
        String digits = in.nextString();
        try {
            return Long.valueOf(digits);
        } catch (NumberFormatException e) {
            return Double.valueOf(digits);
        }
    }

    /** Infinities and NaN are strings, spelt as in Java. */
    private static double real(JsonReader in) throws IOException {
        return Double.parseDouble(in.nextString());
    }

    private static Boxed.Complex complex(JsonReader in) throws IOException {
        double[] parts = new double[2];
        in.beginObject();
        while (in.hasNext()) {
            parts[in.nextName().equals("real") ? 0 : 1] = real(in);
        }
        in.endObject();
        return new Boxed.Complex(parts[0], parts[1]);
    }

    private static TensorMeta.Size size(JsonReader in) throws IOException {
        return union(
                in,
                tag -> tag.equals("as_int")
                        ? new TensorMeta.Size(in.nextLong(), null)
                        : new TensorMeta.Size(-1, field(in, "expr_str", JsonReader::nextString)));
    }

    private static ProgramFile.Role role(JsonReader in) throws IOException {
        return union(in, kind -> {
            String target = "";
            in.beginObject();
            while (in.hasNext()) {
                target = in.nextName().endsWith("_name") ? in.nextString() : skipped(in, target);
            }
            in.endObject();
            return new ProgramFile.Role(kind, target);
        });
    }

    private static FxNode.Origin origin(JsonReader in) throws IOException {
        String module = "";
        String place = "";
        in.beginObject();
        while (in.hasNext()) {
            switch (in.nextName()) {
                case "nn_module_stack" -> {
                    String stack = in.nextString();
                    module = stack.substring(stack.lastIndexOf(',') + 1);
                }
                case "stack_trace" -> place = StackTraces.innermostOwnLine(in.nextString());
                default -> in.skipValue();
            }
        }
        in.endObject();
        return new FxNode.Origin(module, place);
    }

    private static <T> T union(JsonReader in, Variant<T> variant) throws IOException {
        in.beginObject();
        T value = variant.read(in.nextName());
        in.endObject();
        return value;
    }

    /** One field of an object. */
    private static <T> T field(JsonReader in, String name, Read<T> read) throws IOException {
        @Nullable T value = null;
        in.beginObject();
        while (in.hasNext()) {
            if (in.nextName().equals(name)) {
                value = read.from(in);
            } else {
                in.skipValue();
            }
        }
        in.endObject();
        if (value == null) {
            throw new JsonParseException("no " + name);
        }
        return value;
    }

    private static <T> T skipped(JsonReader in, T result) throws IOException {
        in.skipValue();
        return result;
    }

    private static <T> TypeAdapter<T> adapter(Read<T> read) {
        return new TypeAdapter<>() {
            @Override
            public T read(JsonReader in) throws IOException {
                return read.from(in);
            }

            @Override
            public void write(JsonWriter out, T value) {
                throw new UnsupportedOperationException("Exports are only read");
            }
        };
    }
}
