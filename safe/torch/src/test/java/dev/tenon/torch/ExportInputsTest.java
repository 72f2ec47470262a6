package dev.tenon.torch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.Model;
import dev.tenon.RunOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an exported model takes, and what it says to the rest. */
class ExportInputsTest {
    static CorpusCase exported(String name) {
        return CorpusCase.read(Corpus.path("exported/" + name));
    }

    @Test
    void specsHoldFlatNamesDtypesAndDynamicSizes() {
        try (Model model = exported("data_dependent").load()) {
            assertThat(model.function("forward").inputs())
                    .map(TensorSpec::toString)
                    .containsExactly("x: float32[?]", "count: int64[]");
            assertThat(model.function("forward").outputs().subList(0, 3))
                    .map(TensorSpec::toString)
                    .containsExactly("output.0: float32[?]", "output.1: int64[]", "output.2: int64[?, 1]");
            assertThat(model.extraFiles().get("about.txt")).asString(UTF_8).isEqualTo("Bär");
        }
    }

    @ParameterizedTest
    @CsvSource({"mutations, true", "mutations_decomposed, true", "weights, false", "wrappers, false", "loops, false"})
    void onlyAModelThatWritesItsWeightsHasState(String name, boolean changes) {
        try (Model model = exported(name).load()) {
            assertThat(model.function("forward").changesState()).isEqualTo(changes);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            4  | 2 | 3  | input 'x' takes 3 to 8 along axis 0, but got float32[2]
            18 | 9 | 10 | input 'x' takes 3 to 8 along axis 0, but got float32[9]
            7  | 4 | 5  | input 'pairs' takes 8 (to fit 'x' as float32[4]) along axis 0, but got float32[7]
            8  | 4 | 2  | input 'longer' takes 5 (to fit 'x' as float32[4]) along axis 0, but got float32[2]
            """)
    void sizesOutsideTheirRangeOrRelationAreRefused(long pairs, long x, long longer, String message) {
        try (Model model = exported("related_sizes").load()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(
                            () -> model.run(Map.of("pairs", floats(pairs), "x", floats(x), "longer", floats(longer))))
                    .withMessageContaining(message);
        }
    }

    @Test
    void aSharedSizeIsNotBroadcast() {
        try (Model model = exported("scalars").load()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.run(Map.of("x", floats(3), "n", Tensor.of(new int[] {1}))))
                    .withMessageContaining(
                            "input 'n' takes 3 (to fit 'x' as float32[3]) along axis 0, but got int32[1]");
        }
    }

    @Test
    void wrongDtypesRanksAndFixedSizesAreRefused() {
        try (Model model = Corpus.torch("export_mlp").load()) {
            for (Tensor wrong : new Tensor[] {floats(8), floats(2, 9), Tensor.zeros(DType.FLOAT64, 2, 8)}) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> model.run(Map.of("input", wrong)))
                        .withMessageContaining("input 'input' takes float32[?, 8]");
            }
        }
    }

    @Test
    void sizesThatWouldTakeTheOtherSideOfAPythonBranchAreRefused() {
        try (Model model = exported("guarded_branch").load()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.run(Map.of("batch.x", floats(5, 5))))
                    .withMessageContaining("(batch['x'].size()[0] % 3) == 1, but got 'batch.x' as float32[5, 5]");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.run(Map.of("batch.x", floats(10, 5))))
                    .withMessageContaining("batch['x'].size()[0] < 2*batch['x'].size()[1]");
        }
    }

    @Test
    void anArgumentThatTheExportFixedMayBeLeftOutButNotChanged() {
        CorpusCase subject = exported("python_inputs");
        Map<String, Tensor> all = subject.firstCall().inputs();
        Map<String, Tensor> changes = Map.of(
                "axis", Tensor.scalar(0L),
                "scale", Tensor.scalar(0.2),
                "negate", Tensor.scalar(false),
                "mode", Tensor.scalar("mean"),
                "bias", floats(3));
        try (Model model = subject.load()) {
            subject.firstCall().assertMatches(model.run(Map.of("x", all.get("x"), "repeats", Tensor.scalar(5))));
            changes.forEach((name, value) -> {
                Map<String, Tensor> inputs = new HashMap<>(all);
                inputs.put(name, value);
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> model.run(inputs))
                        .withMessageContaining("input '" + name + "' was fixed to");
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"data_dependent", "data_dependent_decomposed"})
    void assertionsOnValuesFailTheCallAndLeaveTheModelWorking(String name) {
        CorpusCase subject = exported(name);
        try (Model model = subject.load()) {
            assertThatExceptionOfType(TenonException.class)
                    .isThrownBy(() -> model.run(Map.of("x", floats(3), "count", Tensor.scalar(4L))))
                    .withMessageContaining("Runtime assertion failed");
            assertThatExceptionOfType(TenonException.class)
                    .isThrownBy(() ->
                            model.run(Map.of("x", Tensor.of(new float[] {1, Float.NaN}), "count", Tensor.scalar(1L))))
                    .withMessageContaining("x must be finite\n  at make_exported.py:");
            subject.firstCall().assertMatches(subject.firstCall().run(model));
        }
    }

    @Test
    void aTimeOutStopsAWhileLoop() {
        CorpusCase subject = exported("loops");
        Map<String, Tensor> endless = Map.of("x", floats(2, 3), "count", Tensor.scalar(Long.MAX_VALUE));
        try (Model model = subject.load()) {
            assertThatExceptionOfType(TenonException.class)
                    .isThrownBy(() -> model.function("forward")
                            .run(endless, RunOptions.defaults().withTimeout(Duration.ofMillis(50))))
                    .matches(e -> e.code() == ErrorCode.DEADLINE_EXCEEDED);
            subject.firstCall().assertMatches(subject.firstCall().run(model));
        }
    }

    @Test
    void dividingByASizeOfZeroIsAnError() {
        try (Model model = exported("size_arithmetic").load()) {
            assertThatExceptionOfType(TenonException.class)
                    .isThrownBy(() -> model.run(Map.of("x", floats(3, 0))))
                    .withMessageContaining("division by zero");
        }
    }

    private static Tensor floats(long... shape) {
        return Tensor.zeros(DType.FLOAT32, shape);
    }
}
