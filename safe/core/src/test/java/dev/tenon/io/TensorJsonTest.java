package dev.tenon.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TensorJsonTest {
    private static final List<TensorSpec> SPECS = List.of(
            new TensorSpec("x", DType.FLOAT32, List.of(-1L, 2L)),
            new TensorSpec("id", DType.INT64, null),
            new TensorSpec("pixel", DType.UINT8, null),
            new TensorSpec("text", DType.STRING, null),
            new TensorSpec("any", null, null),
            new TensorSpec("pair.0", DType.INT32, null),
            new TensorSpec("pair.1", DType.FLOAT64, null),
            new TensorSpec("items", null, null, TensorSpec.Kind.NESTED, false));

    @Test
    void theSignatureTypesTheValues() {
        assertThat(
                        read(
                                "\ufeff{'x': [[1, 2.5e0]],\r\n'id': [9007199254740993, 3.0, 1e3], 'text': ['é', {'b64': '/w=='}]}"))
                .isEqualTo(Map.of(
                        "x", Tensor.of(new float[] {1, 2.5f}, 1, 2),
                        "id", Tensor.of(new long[] {9007199254740993L, 3, 1000}),
                        "text", Tensor.ofBytes(new byte[][] {{(byte) 0xc3, (byte) 0xa9}, {(byte) 0xff}})));
        assertThat(read("{'x': []}")).containsEntry("x", Tensor.zeros(DType.FLOAT32, 0, 2));
    }

    @Test
    void withoutADtypeItChoosesAsTorchDoesOrIsTold() {
        assertThat(read("{'any': [1, 2]}")).containsValue(Tensor.of(new long[] {1, 2}));
        assertThat(read("{'any': [1, 2.0]}")).containsValue(Tensor.of(new float[] {1, 2}));
        assertThat(read("{'any': true}")).containsValue(Tensor.scalar(true));
        assertThat(read("{'any': {'values': [1, 2], 'shape': [2, 1], 'dtype': 'float64'}}"))
                .containsValue(Tensor.of(new double[] {1, 2}, 2, 1));
    }

    @Test
    void containersGetFlatNames() {
        assertThat(read("{'pair': [1, 2], 'items': [[1], {'k': 0.5}]}"))
                .isEqualTo(Map.of(
                        "pair.0", Tensor.scalar(1),
                        "pair.1", Tensor.scalar(2.0),
                        "items.0", Tensor.of(new long[] {1}),
                        "items.1.k", Tensor.scalar(0.5f)));
    }

    @Test
    void nullIsNoneAndASingleInputNeedsNoName() {
        assertThat(TensorJson.read("{\"any\": null}", SPECS).options().none()).containsExactly("any");
        assertThat(TensorJson.read("[[1, 2]]", SPECS.subList(0, 1)).tensors()).containsOnlyKeys("x");
    }

    @Test
    void takesPythonsBareNaNButLeavesTextAlone() {
        assertThat(read("{'x': [NaN, -Infinity, 'Infinity'], 'text': 'a \\' NaN $1'}"))
                .isEqualTo(Map.of(
                        "x", Tensor.of(new float[] {Float.NaN, Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY}),
                        "text", Tensor.scalar("a \" NaN $1")));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'x': [[1, 2], [3]]} | 'x': the arrays are uneven: element [1] is an array of 1, but the first is an array of 2",
                "{'x': [[1, 2], [3, [4]]]} | element [1][1] is an array of 1, but the first is a single value",
                "{'x': [[1, '2']]} | element [0][1] must be a number, but is the string '2'",
                "{'x': [[1, null]]} | element [0][1] must be a number, but is null",
                "{'any': ['N/A', 2]} | element [0] must be a number, but is the string 'N/A'",
                "{'x': 1e39} | within the range of float32",
                "{'id': [1.5]} | element [0] must be a whole number",
                "{'id': 9223372036854775808} | range of int64",
                "{'id': 1e999999999} | range of int64",
                "{'pixel': -1} | range of uint8",
                "{'text': [NaN]} | must be a string, but is NaN",
                "{'text': {'b64': '!'}} | base64",
                "{'any': {'dtype': 'flaot32', 'values': 1}} | did you mean 'float32'",
                "{'id': 1, 'id': 2} | 'id' occurs twice",
                "{'pair': [1, 2], 'pair.0': 3} | 'pair.0' is given twice",
                "{'id': [1, 2,]} | invalid JSON: unexpected text at line 1",
                "{'id': 1} {'id': 2} | invalid JSON",
                "[1, 2] | must be an object with the keys [x, id",
                "` ` | empty"
            })
    void namesThePlaceAndTheCause(String json, String message) {
        assertThatIllegalArgumentException().isThrownBy(() -> read(json)).withMessageContaining(message);
    }

    @Test
    void deepNestingIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read("[".repeat(1_000_000)))
                .withMessageContaining("Nesting limit 128");
    }

    @Test
    void writesStrictJsonThatATerminalWontActOn() {
        assertThat(TensorJson.write(Map.of("a\u001b", Tensor.of(new float[] {0.1f, Float.NaN}, 2, 1))))
                .isEqualTo("{\"a\\u001b\":[[0.1],[\"NaN\"]]}");
        assertThat(TensorJson.write(Map.of("s", Tensor.scalar("\u009b東")))).isEqualTo("{\"s\":\"\\u009b東\"}");
    }

    private static Map<String, Tensor> read(String json) {
        return TensorJson.read(json.replace('\'', '"'), SPECS).tensors();
    }
}
