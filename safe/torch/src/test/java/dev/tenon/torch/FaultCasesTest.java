package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The cases of {@code make_faults.py}: each kind of wrong result or crash that PyTorch models have had. */
class FaultCasesTest {
    static Stream<Arguments> listCases() {
        return Corpus.cases("faults").stream()
                .flatMap(testCase -> Stream.of(Arguments.of(testCase, true), Arguments.of(testCase, false)));
    }

    @ParameterizedTest
    @MethodSource("listCases")
    void matchesPythonOrThrows(CorpusCase testCase, boolean rewrites) {
        try (Model model = testCase.load(LoadOptions.defaults().withRewrites(rewrites))) {
            // Weights are packed by the second call with a shape, and used by the third.
            int roundCount = model.defaultFunction().changesState() ? 1 : 3;
            for (int round = 0; round < roundCount; round++) {
                for (CorpusCase.Call call : testCase.calls()) {
                    if (call.error() == null) {
                        call.assertMatches(call.run(model));
                    } else {
                        assertThatThrownBy(() -> call.run(model), "%s", call)
                                .isInstanceOfAny(TenonException.class, IllegalArgumentException.class);
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            strict_export_guard             | where (x.size()[0] % 4) == 0, but got 'x' as float32[7]
            strict_guard_on_two_inputs      | 'x' as float32[6] and 'y' as float32[3]
            embedding_bag_offsets           | offsets must not decrease, and must be from 0 to the number of indices, 3
            quantized_embedding_bag_offsets | from 0 to the number of indices, 0
            sparse_coo_indices              | size is inconsistent with indices
            sparse_csr_indices              | col_indices < ncols
            ctc_targets                     | must be one of the 4 classes
            packed_sequence_lengths         | in decreasing order, and from 1 to 4
            recurrent_input_rank            | an input of rank 3, but got [4, 3]
            ldl_pivots                      | the pivots that linalg_ldl_factor gave
            infinity_in_svd                 | singular vectors need a matrix without NaN or infinities
            """)
    void anInvalidRequestIsExplained(String name, String message) {
        CorpusCase testCase = readCase(name);
        try (Model model = testCase.load()) {
            assertThatThrownBy(() -> testCase.calls().get(1).run(model)).hasMessageContaining(message);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"state_through_type_as_export", "state_through_type_as_trace"})
    void concurrentWritesThroughAnUndeclaredAliasAreAllKept(String name) {
        Map<String, Tensor> ones = Map.of("x", Tensor.of(new float[] {1, 1}));
        try (Model model = readCase(name).load()) {
            assertThat(model.defaultFunction().changesState()).isTrue();
            IntStream.range(0, 1999).parallel().forEach(_ -> model.run(ones));
            assertThat(model.run(ones).single().toFloatArray()).containsExactly(2000, 2000);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "traced_layers_in_training_mode",
                "adaptive_instance_norm",
                "write_to_folded_constant",
                "write_to_literal_tensor"
            })
    void writesThatEndWithTheCallAreNotState(String name) {
        try (Model model = readCase(name).load()) {
            assertThat(model.defaultFunction().changesState()).isFalse();
        }
    }

    private static CorpusCase readCase(String name) {
        return CorpusCase.read(Corpus.path("faults/" + name));
    }
}
