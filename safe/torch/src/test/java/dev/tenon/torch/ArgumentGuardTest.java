package dev.tenon.torch;

import static dev.tenon.DType.FLOAT32;
import static dev.tenon.DType.INT64;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.CorpusCase;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** With each of these inputs, the kernel would read or write outside its tensors. */
class ArgumentGuardTest {
    private static final CorpusCase SUBJECT = Scripted.named("traced_unchecked");

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(0, "x", Tensor.zeros(FLOAT32, 3, 2, 64), "with 4 features, but got [3, 2, 64]"),
                arguments(0, "x", Tensor.zeros(FLOAT32, 3, 2, 3), "with 4 features, but got [3, 2, 3]"),
                arguments(0, "h", Tensor.zeros(FLOAT32, 5, 3, 5), "with 2 rows, but got [5, 3, 5]"),
                arguments(0, "c", Tensor.zeros(FLOAT32, 2, 1, 5), "a state of [2, 3, 5], but got [2, 1, 5]"),
                arguments(1, "ids", Tensor.zeros(INT64, 3, 2), "indices of rank 1"),
                arguments(1, "offsets", Tensor.zeros(INT64, 1), "a bag for them"),
                arguments(1, "offsets", Tensor.zeros(INT64, 0), "one at least with include_last_offset"),
                arguments(2, "value", Tensor.zeros(FLOAT32, 1, 2, 0, 2), "a value for each key, but got 0 for 5"),
                arguments(2, "value", Tensor.zeros(FLOAT32, 1, 0, 5, 2), "at least one head"),
                arguments(3, "data", Tensor.zeros(FLOAT32, 0), "offset must be from 0 to 0"),
                arguments(4, "matrix", Tensor.of(new float[] {1, Float.NaN, 2, 3}, 2, 2), "without NaN"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void isRefusedAndTheNextCallWorks(int number, String input, Tensor wrong, String cause) {
        CorpusCase.Call call = SUBJECT.calls().get(number);
        Map<String, Tensor> inputs = call.inputs();
        inputs.put(input, wrong);

        for (boolean rewrites : List.of(true, false)) {
            try (Model model = SUBJECT.load(LoadOptions.defaults().withRewrites(rewrites))) {
                assertThatExceptionOfType(TenonException.class)
                        .isThrownBy(() -> call.function(model).run(inputs))
                        .withMessageContaining(cause);
                call.assertMatches(call.run(model));
            }
        }
    }
}
