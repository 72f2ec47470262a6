package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TorchScriptArgumentsTest {
    private static final CorpusCase NESTED = Scripted.named("nested_arguments");
    private static final Model MODEL = NESTED.load();
    private static final Tensor VECTOR = Tensor.of(new float[] {1, 2});

    @AfterAll
    static void close() {
        MODEL.close();
    }

    @Test
    void aTupleIsFlattenedInTheSignatureUnlessItMayBeLeftOut() {
        assertThat(MODEL.defaultFunction().inputs())
                .extracting(TensorSpec::name)
                .containsExactly("pair.0", "pair.1", "groups", "table", "dotted", "holes", "either", "window");
    }

    @Test
    void listsOfScalarsMayComeAsOneTensor() {
        Outputs outputs = MODEL.function("echo")
                .run(Map.of(
                        "words", Tensor.of(new String[] {"Bär", ""}),
                        "grid", Tensor.of(new int[] {1, 2, 3, 4}, 2, 2),
                        "text", Tensor.scalar("")));

        assertThat(outputs.get("output.0.0").getString()).isEqualTo("Bär");
        assertThat(outputs.get("output.0.1").getString()).isEmpty();
        assertThat(outputs.get("output.1.1.0")).isEqualTo(Tensor.scalar(3L));
    }

    @Test
    void aStringKeepsEveryByte() {
        byte[] bytes = new byte[256];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) i;
        }
        Tensor text = Tensor.ofBytes(new byte[][] {bytes}, new long[0]);

        assertThat(MODEL.function("echo").run(Map.of("text", text)).asMap()).isEqualTo(Map.of("output.2", text));
    }

    @Test
    void aKeyThatIsNoTextCannotNameAnOutput() {
        Tensor key = Tensor.ofBytes(new byte[][] {{(byte) 0xff}}, new long[0]);

        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> MODEL.function("keyed").run(Map.of("key", key)))
                .withMessageContaining("a key that isn't UTF-8");
    }

    @Test
    void anEnumCanOnlyBeLeftToItsDefault() {
        ModelFunction mode = MODEL.function("mode");

        assertThat(mode.run(Map.of("x", VECTOR)).single().getFloat()).isEqualTo(3);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> mode.run(Map.of("x", VECTOR, "mode", Tensor.scalar(2))))
                .withMessageContaining("input 'mode' takes an object of one of the model's own classes");
    }

    @Test
    void aComplexNumberGoesInAndComesOut() {
        Tensor phase = Tensor.ofComplex(new float[] {2, -1}, new long[0]);

        assertThat(MODEL.function("rotate").run(Map.of("phase", phase)).single())
                .isEqualTo(Tensor.ofComplex(new double[] {1, 2}, new long[0]));
    }

    @Test
    void anyIntegerOrFloatServesAsAPythonFloat() {
        try (Model model = Corpus.torch("optional_arguments").load()) {
            for (Tensor three : List.of(
                    Tensor.scalar(3), Tensor.scalar(3f), Tensor.scalar(3L).cast(DType.UINT8))) {
                assertThat(model.run(Map.of("x", VECTOR, "scale", three))
                                .single()
                                .toFloatArray())
                        .containsExactly(3, 6);
            }
            assertThatIllegalArgumentException()
                    .isThrownBy(() ->
                            model.run(Map.of("x", VECTOR), RunOptions.defaults().withNone(List.of("scale"))))
                    .withMessageContaining("input 'scale' takes a Python float as a tensor of rank 0, but got None");
        }
    }

    static Stream<Arguments> mistakes() {
        Tensor one = Tensor.scalar(1L);
        return Stream.of(
                Arguments.of("pair.0", Tensor.scalar("a"), "input 'pair.0' takes a tensor of numbers"),
                Arguments.of("pair.1.0", Tensor.scalar(1.5), "input 'pair.1.0' takes a Python int"),
                Arguments.of("pair.1.0", Tensor.of(new long[] {1}), "but got int64[1]"),
                Arguments.of("pair.1.0", Tensor.scalar(-1L).reinterpret(DType.UINT64), "past the range"),
                Arguments.of("pair.1.3", one, "numbered from 0 without gaps"),
                Arguments.of("pair.1", Tensor.of(new long[] {1}), "both whole and item by item"),
                Arguments.of("groups.c", VECTOR, "input 'groups.c' takes Tensor[]"),
                Arguments.of("groups.a.0.x", VECTOR, "both whole and item by item"),
                Arguments.of("table.07", Tensor.scalar(1.0), "has keys of type int, but got '07'"),
                Arguments.of(
                        "window.0", one, "input 'window.1' takes a Python int as a tensor of rank 0, but got nothing"),
                Arguments.of("either", Tensor.scalar("a"), "fits no choice"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void refusesWhatDoesNotFitTheType(String name, Tensor value, String message) {
        Map<String, Tensor> inputs = NESTED.firstCall().inputs();
        inputs.put(name, value);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> MODEL.run(inputs, NESTED.firstCall().runOptions()))
                .withMessageContaining(message);
    }
}
