package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.DType;
import dev.tenon.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamedTensorTest {
    private static final Tensor VALUES = Tensor.of(new float[] {1, 2, 3, 4, 5, 6}, 2, 3);
    private static final NamedTensor NC = NamedTensor.of(VALUES, "N", "C");

    @Test
    void isAnImmutableValue() {
        List<String> names = new ArrayList<>(List.of("N", "C"));
        NamedTensor tensor = new NamedTensor(VALUES, names);
        names.set(0, "changed");
        assertThat(tensor).isEqualTo(NC).hasSameHashCodeAs(NC).isNotEqualTo(NamedTensor.of(VALUES));
        assertThatExceptionOfType(UnsupportedOperationException.class)
                .isThrownBy(() -> tensor.names().set(0, "X"));
        assertThat(NamedTensor.of(VALUES, null, "C").toString()).startsWith("(*, C) ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "*", "1st", "a b", "größe", "a::b", "a\0", "N"})
    void aNameMustBeADistinctIdentifier(String name) {
        assertThatIllegalArgumentException().isThrownBy(() -> NamedTensor.of(VALUES, "N", name));
    }

    @Test
    void needsOneNameForEachDimensionAndNumbers() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NamedTensor.of(VALUES, "N"))
                .withMessage("float32[2, 3] needs 2 names, but got 1");
        assertThatIllegalArgumentException().isThrownBy(() -> NamedTensor.of(Tensor.scalar("text")));
    }

    @Test
    void findsAndRenamesDimensions() {
        assertThat(NC.dim("C")).isEqualTo(3);
        assertThat(NC.rename(Map.of("N", "C", "C", "N")).names()).containsExactly("C", "N");
        assertThatIllegalArgumentException().isThrownBy(() -> NC.axis("c")).withMessageContaining("did you mean 'C'");
    }

    @Test
    void anEllipsisStandsForTheOtherDimensions() {
        NamedTensor image = NamedTensor.of(Tensor.zeros(DType.UINT8, 1, 2, 3, 4), null, "C", null, null);
        assertThat(image.refineNames("...", "H", "W").names()).containsExactly(null, "C", "H", "W");
        NamedTensor last = image.refineNames("N", "...", "H", "W").alignTo("...", "C");
        assertThat(last.names()).containsExactly("N", "H", "W", "C");
        assertThat(last.tensor().shape()).containsExactly(1, 3, 4, 2);
    }

    @Test
    void computesByName() {
        NamedTensor perRow = NC.sum("C");
        assertThat(perRow).isEqualTo(NamedTensor.of(Tensor.of(new float[] {6, 15}), "N"));
        assertThat(NC.mul(perRow.alignAs(NC)).select("N", 1))
                .isEqualTo(NamedTensor.of(Tensor.of(new float[] {60, 75, 90}), "C"));
        assertThat(NC.add(NC).sub(NC).div(NC).mean().tensor()).isEqualTo(Tensor.scalar(1f));
        assertThat(NC.matmul(NC.mean("N"))).isEqualTo(NamedTensor.of(Tensor.of(new float[] {23, 54.5f}), "N"));
        assertThat(NC.sub(NC).softmax("N").tensor().toFloatArray()).containsOnly(0.5f);
    }
}
