package dev.tenon.tensorflow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.protobuf.TextFormat;
import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Locale;
import java.util.stream.Stream;
import org.tensorflow.proto.GraphDef;

/** Reads what Python wrote, and graphs in text. */
public final class Fixtures {
    private Fixtures() {}

    public static byte[] graph(String text) {
        try {
            return TextFormat.parse(text, GraphDef.class).toByteArray();
        } catch (TextFormat.ParseException e) {
            throw new UncheckedIOException(e);
        }
    }

    static byte[] bytes(String file) {
        try {
            return Files.readAllBytes(Corpus.path(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static JsonObject json(String file) {
        return JsonParser.parseString(new String(bytes(file), UTF_8)).getAsJsonObject();
    }

    static Stream<JsonElement> items(JsonElement array) {
        return array.getAsJsonArray().asList().stream();
    }

    static Tensor tensor(JsonElement json) {
        JsonObject tensor = json.getAsJsonObject();
        DType dtype = DType.valueOf(tensor.get("dtype").getAsString().toUpperCase(Locale.ROOT));
        long[] shape =
                items(tensor.get("shape")).mapToLong(JsonElement::getAsLong).toArray();
        Stream<JsonElement> values = items(tensor.get("values"));
        return switch (dtype) {
            case STRING -> Tensor.of(values.map(JsonElement::getAsString).toArray(String[]::new), shape);
            case BOOL ->
                Tensor.of(values.mapToInt(value -> value.getAsBoolean() ? 1 : 0).toArray(), shape)
                        .cast(dtype);
            default ->
                Tensor.of(values.mapToDouble(JsonElement::getAsDouble).toArray(), shape)
                        .cast(dtype);
        };
    }
}
