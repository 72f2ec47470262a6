package dev.tenon.jackson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.DType;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.json.JsonMapper;

class TenonModuleTest {
    private final JsonMapper mapper = JsonMapper.builder().findAndAddModules().build();

    record Message(String id, Tensor tensor, Outputs outputs) {}

    @Test
    void writesNestedArraysInsideAnotherObject() {
        Tensor matrix = Tensor.of(new float[][] {{0.1f, 2}, {Float.NaN, -0f}});
        Message message = new Message("a", matrix, Outputs.of(Map.of("label", Tensor.scalar("東京"))));
        String json = """
                {"id":"a","tensor":[[0.1,2.0],["NaN",-0.0]],"outputs":{"label":"東京"}}""";
        assertThat(mapper.writeValueAsString(message)).isEqualTo(json);
        assertThat(mapper.readValue(json, Message.class)).isEqualTo(message);
        assertThat(mapper.valueToTree(message).at("/tensor/0/1").asDouble()).isEqualTo(2);
    }

    @Test
    void everyDtypeIsReadBackExactly() {
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        for (DType dtype : DType.values()) {
            tensors.put(dtype.toString(), Tensor.zeros(dtype, 2, 1));
        }
        tensors.put("precise", Tensor.of(new double[] {Math.PI, Double.NEGATIVE_INFINITY}));
        tensors.put("unsigned", Tensor.of(new long[] {-1}).reinterpret(DType.UINT64));
        tensors.put("empty", Tensor.zeros(DType.INT32, 0, 3));
        Outputs outputs = Outputs.of(tensors);
        assertThat(mapper.readValue(mapper.writeValueAsString(outputs), Outputs.class))
                .isEqualTo(outputs);
    }

    @ParameterizedTest
    @ValueSource(strings = {"[[1], [2, 3]]", "{\"a\": [1]}", "{\"dtype\": \"uint8\", \"values\": [300]}", "[1, null]"})
    void anInvalidTensorIsAnInputMismatch(String json) {
        assertThatThrownBy(() -> mapper.readValue(json, Tensor.class)).isInstanceOf(MismatchedInputException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"[1]", "{\"a\": null}", "{\"a\": [1], \"a\": [2]}"})
    void invalidOutputsAreAnInputMismatch(String json) {
        assertThatThrownBy(() -> mapper.readValue(json, Outputs.class)).isInstanceOf(MismatchedInputException.class);
    }
}
