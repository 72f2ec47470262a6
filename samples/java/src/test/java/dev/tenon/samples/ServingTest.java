package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServingTest {
    private final Path same = Corpus.path("serving/tensorflow/times1");
    private final Path doubler = Corpus.path("serving/tensorflow/times2");

    @Test
    void eachRequestGetsItsOwnResult() {
        assertThat(Serving.batch(doubler, List.of(Map.of("x", row(1)), Map.of("x", row(5)))))
                .extracting(Outputs::single)
                .containsExactly(row(2), row(10));
    }

    @Test
    void theNewVersionServesAfterTheSwap() {
        assertThat(Serving.swap(same, doubler, Map.of("x", row(3))))
                .extracting(Outputs::single)
                .containsExactly(row(3), row(6));
    }

    private static Tensor row(float value) {
        return Tensor.of(new float[] {value, 0, 0, 0}, 1, 4);
    }
}
