package dev.tenon.torch;

import static dev.tenon.testing.TensorAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares results, names and errors with those that {@code make_named_ops.py} recorded. */
class NamedOperatorsTest {
    static Stream<Named<JsonObject>> calls() throws IOException {
        return JsonParser.parseString(Files.readString(Corpus.path("named_ops.json")))
                .getAsJsonArray()
                .asList()
                .stream()
                .map(JsonElement::getAsJsonObject)
                .map(call -> Named.of(call.get("operator").getAsString(), call));
    }

    @ParameterizedTest
    @MethodSource("calls")
    void namesPropagateAlignAndClashAsInPython(JsonObject call) {
        check(call, call.getAsJsonObject("on"));
    }

    @ParameterizedTest
    @MethodSource("calls")
    void namesAreIgnoredWhenOff(JsonObject call) {
        try (NamesMode off = NamesMode.disabled()) {
            check(call, call.getAsJsonObject("off"));
        }
    }

    private static void check(JsonObject call, JsonObject answer) {
        String operator = call.get("operator").getAsString();
        List<Object> arguments = new ArrayList<>((List<?>) decode(call.get("arguments")));
        call.getAsJsonObject("keywords")
                .asMap()
                .forEach((name, value) -> arguments.add(Aten.keyword(name, decode(value))));
        if (answer.has("error")) {
            assertThatExceptionOfType(TenonException.class)
                    .isThrownBy(() -> Aten.results(operator, arguments.toArray()))
                    .withMessageContaining(answer.get("error").getAsString());
        } else {
            List<Object> results = Aten.results(operator, arguments.toArray());
            assertSame(results.size() == 1 ? results.get(0) : results, decode(answer.get("result")));
        }
    }

    private static void assertSame(Object actual, Object expected) {
        if (expected instanceof List<?> items) {
            assertThat((List<?>) actual).hasSameSizeAs(items);
            for (int i = 0; i < items.size(); i++) {
                assertSame(((List<?>) actual).get(i), items.get(i));
            }
        } else if (expected instanceof NamedTensor tensor) {
            assertThat(((NamedTensor) actual).names()).isEqualTo(tensor.names());
            assertClose(((NamedTensor) actual).tensor(), tensor.tensor(), 1e-5, 1e-6);
        } else {
            assertThat(actual).isEqualTo(expected);
        }
    }

    private static Object decode(JsonElement json) {
        if (json.isJsonArray()) {
            return json.getAsJsonArray().asList().stream()
                    .map(NamedOperatorsTest::decode)
                    .toList();
        }
        if (json instanceof JsonPrimitive value) {
            if (!value.isNumber()) {
                return value.isString() ? value.getAsString() : (Object) value.getAsBoolean();
            }
            return value.getAsString().contains(".") ? (Object) value.getAsDouble() : (Object) value.getAsLong();
        }
        return json instanceof JsonObject object ? decodeObject(object) : null;
    }

    private static Object decodeObject(JsonObject json) {
        DType dtype = DType.valueOf(json.get("dtype").getAsString().toUpperCase(Locale.ROOT));
        if (!json.has("shape")) {
            return dtype;
        }
        long[] shape = json.getAsJsonArray("shape").asList().stream()
                .mapToLong(JsonElement::getAsLong)
                .toArray();
        double[] values = json.getAsJsonArray("values").asList().stream()
                .mapToDouble(JsonElement::getAsDouble)
                .toArray();
        return NamedTensor.of(
                Tensor.of(values, shape).cast(dtype), ((List<?>) decode(json.get("names"))).toArray(String[]::new));
    }
}
