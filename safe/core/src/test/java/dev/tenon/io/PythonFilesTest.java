package dev.tenon.io;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that NumPy and safetensors wrote, and the values that they read back. */
class PythonFilesTest {
    static Stream<Arguments> files() throws IOException {
        return JsonParser.parseString(Files.readString(Fixtures.corpus("tensor_files/expected.json")))
                .getAsJsonObject()
                .entrySet()
                .stream()
                .map(file -> Arguments.argumentSet(file.getKey(), file.getKey(), file.getValue()));
    }

    @ParameterizedTest
    @MethodSource("files")
    void readsWhatPythonReads(String name, JsonObject expected) {
        Path file = Fixtures.corpus("tensor_files/" + name);
        if (expected.has("refused")) {
            Fixtures.assertRefused(
                    () -> Npy.read(file),
                    ErrorCode.UNSUPPORTED_FORMAT,
                    name,
                    expected.get("refused").getAsString());
        } else if (name.endsWith(".npy")) {
            assertHolds(Npy.read(file), expected);
        } else {
            Map<String, Tensor> tensors = name.endsWith(".npz") ? Npz.read(file) : SafeTensors.read(file);
            JsonObject described = expected.getAsJsonObject("tensors");
            assertThat(tensors.keySet()).isEqualTo(described.keySet());
            tensors.forEach((key, tensor) -> assertHolds(tensor, described.getAsJsonObject(key)));
        }
        if (expected.has("metadata")) {
            assertThat(new Gson().toJsonTree(SafeTensors.metadata(file))).isEqualTo(expected.get("metadata"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bool",
                "int8",
                "int16",
                "int32",
                "int64",
                "uint8",
                "uint16",
                "uint32",
                "uint64",
                "float16",
                "float32",
                "float64",
                "complex64",
                "complex128",
                "bytes",
                "unicode",
                "empty_1d",
                "empty_3d",
                "scalar_bool",
                "scalar_unicode",
                "rank_8"
            })
    void writesTheBytesThatNumPyWrites(String name, @TempDir Path directory) {
        Path original = Fixtures.corpus("tensor_files/" + name + ".npy");
        Npy.write(directory.resolve("copy.npy"), Npy.read(original));
        assertThat(directory.resolve("copy.npy")).hasSameBinaryContentAs(original);
    }

    @ParameterizedTest
    @ValueSource(strings = {"metadata.safetensors", "no_tensors.safetensors"})
    void writesTheBytesThatSafetensorsWrites(String name, @TempDir Path directory) {
        Path original = Fixtures.corpus("tensor_files/" + name);
        SafeTensors.write(directory.resolve(name), SafeTensors.read(original), SafeTensors.metadata(original));
        assertThat(directory.resolve(name)).hasSameBinaryContentAs(original);
    }

    private static void assertHolds(Tensor tensor, JsonObject expected) {
        String dtype = expected.get("dtype").getAsString();
        assertThat(tensor.dtype()).hasToString(dtype.equals("bytes") ? "string" : dtype);
        assertThat(tensor.shape()).isEqualTo(new Gson().fromJson(expected.get("shape"), long[].class));
        List<String> values = expected.getAsJsonArray("values").asList().stream()
                .flatMap(value -> value.isJsonArray() ? value.getAsJsonArray().asList().stream() : Stream.of(value))
                .map(JsonElement::getAsString)
                .toList();
        if (dtype.equals("bytes")) {
            assertThat(Stream.of(tensor.toByteArrays()).map(HexFormat.of()::formatHex))
                    .isEqualTo(values);
        } else if (tensor.dtype() == DType.STRING) {
            assertThat(List.of(tensor.toStringArray())).isEqualTo(values);
        } else if (tensor.dtype() == DType.BOOL) {
            assertThat(Arrays.toString(tensor.toBooleanArray())).isEqualTo(values.toString());
        } else if (tensor.dtype().isInteger()) {
            assertThat(Arrays.stream(tensor.toLongArray())
                            .mapToObj(tensor.dtype().isUnsigned() ? Long::toUnsignedString : Long::toString))
                    .isEqualTo(values);
        } else {
            assertThat(tensor.toDoubleArray())
                    .isEqualTo(values.stream().mapToDouble(Double::parseDouble).toArray());
        }
    }
}
