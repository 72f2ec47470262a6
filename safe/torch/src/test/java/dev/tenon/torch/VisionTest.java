package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The cases come from {@code make_vision.py}. */
class VisionTest {
    static List<CorpusCase> cases() {
        return Corpus.cases("vision");
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matchesTorchvision(CorpusCase subject) {
        CorpusRunner.check(subject, LoadOptions.defaults());
        CorpusRunner.check(subject, LoadOptions.defaults().withRewrites(false));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ssdlite", "faster_rcnn", "mask_rcnn"})
    void aDetectorIsStatelessAndGetsTheConvolutionPasses(String name) {
        try (Model model = CorpusCase.read(Corpus.path("vision/" + name)).load()) {
            assertThat(model.function("forward").changesState()).isFalse();
            assertThat(model.function("forward").plan().rewrites())
                    .anyMatch(line -> line.startsWith("folded batch norm"))
                    .anyMatch(line -> line.startsWith("prepacked convolutions"));
        }
    }

    @Test
    void aRegionOfAMissingImageIsNamed() {
        Map<String, Tensor> inputs = Map.of(
                "x", Tensor.zeros(DType.FLOAT32, 2, 3, 9, 11), "y", Tensor.of(new float[] {2, 0, 0, 4, 4}, 1, 5));
        try (Model model =
                CorpusCase.read(Corpus.path("vision/roi_align_trace")).load()) {
            assertThatThrownBy(() -> model.run(inputs))
                    .isInstanceOf(TenonException.class)
                    .hasMessageContaining("roi_align: rois[0] has the image index 2.0, but input has 2 images");
        }
    }
}
