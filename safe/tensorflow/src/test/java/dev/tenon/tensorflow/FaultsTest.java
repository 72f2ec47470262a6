package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Models that once gave a wrong result, or did not load. */
class FaultsTest {
    static List<CorpusCase> cases() {
        return Corpus.cases("tensorflow_faults");
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matchesPythonWithAndWithoutRewrites(CorpusCase subject) {
        for (Engine engine : Engine.values()) {
            engine.run(() -> CorpusRunner.check(subject, LoadOptions.defaults()));
        }
        CorpusRunner.check(subject, LoadOptions.defaults().withRewrites(false));
    }

    private static Path locate(String name) {
        return Corpus.path("tensorflow_models/" + name);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void twoNamesForOneTensorMustHaveOneValue(boolean rewrites) {
        try (Model model =
                Model.load(locate("aliased_inputs"), LoadOptions.defaults().withRewrites(rewrites))) {
            assertThat(model.run(Map.of("a", Tensor.scalar(3f), "b", Tensor.scalar(3f)))
                            .single())
                    .isEqualTo(Tensor.scalar(6f));
            assertThatThrownBy(() -> model.run(Map.of("a", Tensor.scalar(3f), "b", Tensor.scalar(4f))))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("the inputs 'a' and 'b' are both the tensor 'x:0'");
        }
    }

    @Test
    void anOpWithNoCpuKernelFailsTheLoad() {
        assertThatThrownBy(() -> Model.load(locate("python_only")))
                .hasMessageContainingAll("EagerPyFunc", "tf.py_function");
        assertThatThrownBy(() -> Model.load(locate("cudnn"))).hasMessageContainingAll("CudnnRNN", "use_cudnn=False");
    }

    @Test
    void theOtherFunctionsOfSuchAModelRun() {
        Map<String, Tensor> inputs = Map.of("x", Tensor.of(new float[] {2}));
        try (Model model = Model.load(locate("python_in_one_function"))) {
            assertThat(model.run(inputs).single().toFloatArray()).containsExactly(-2);
            assertThatThrownBy(() -> model.function("python").run(inputs)).hasMessageContaining("tf.py_function");
        }
    }

    @Test
    void aModuleWithNoSaverRestoresAPartitionedVariable() {
        try (Model model = Model.load(locate("partitioned_module"))) {
            assertThat(model.run(Map.of("x", Tensor.scalar(2f))).single().toFloatArray())
                    .containsExactly(2, 4, 6, 8, 10, 12);
        }
    }
}
