package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TorchScriptTest {
    @Test
    void aDictGoesInAndComesOutByFlatNames() {
        try (Model model = Corpus.torch("dict_in_dict_out").load()) {
            assertThat(TorchScript.nested(model)).containsExactly(1, 2);
        }
    }

    @Test
    void noneOverridesADefaultAndANoneResultIsAbsent() {
        try (Model model = Corpus.torch("optional_arguments").load()) {
            assertThat(TorchScript.optional(model, Tensor.of(new float[] {2, 4, 6, 8}))
                            .asMap())
                    .isEqualTo(Map.of("output.0", Tensor.of(new float[] {1, 2, 3, 4})));
        }
    }

    @Test
    void labelsComeFromAnExtraFile() {
        try (Model model = Corpus.torch("extra_files").load()) {
            assertThat(TorchScript.labels(model)).containsExactly("cat", "Bär", "鳥");
        }
    }
}
