package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.torch.NamedTensor;
import org.junit.jupiter.api.Test;

class NamedTensorsTest {
    private static final Tensor SQUARE = Tensor.of(new float[] {1, 2, 4, 3}, 2, 2);

    @Test
    void alignsByName() {
        assertThat(NamedTensors.sharesOfEachDay())
                .isEqualTo(NamedTensor.of(Tensor.of(new float[] {0.25f, 0.75f, 0.75f, 0.25f}, 2, 2), "day", "shop"));
        assertThat(NamedTensors.readme(SQUARE.reshape(1, 2, 2)))
                .isEqualTo(NamedTensor.of(Tensor.of(new float[] {2.5f}), "batch"));
    }

    @Test
    void rawAndSafeBothTurnNamesOffAndOnAgain() {
        NamedTensor rows = NamedTensor.of(SQUARE, "H", "W");
        NamedTensor columns = NamedTensor.of(SQUARE, "W", "H");
        assertThat(NamedTensors.addWithSafeScope(rows, columns))
                .isEqualTo(NamedTensors.addWithRawSwitch(rows, columns))
                .isEqualTo(NamedTensor.of(Tensor.of(new float[] {2, 4, 8, 6}, 2, 2)));
        assertThatExceptionOfType(TenonException.class).isThrownBy(() -> rows.add(columns));
    }

    @Test
    void callsOperatorsByName() {
        assertThat(NamedTensors.operatorsByName(NamedTensor.of(SQUARE, "row", "label")))
                .containsExactly(
                        NamedTensor.of(Tensor.of(new double[] {3, 7}), "row"),
                        NamedTensor.of(Tensor.of(new long[] {1, 0}), "row"),
                        4L);
    }
}
