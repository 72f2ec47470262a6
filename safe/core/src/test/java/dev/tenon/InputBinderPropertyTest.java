package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.Backend.Arguments;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

class InputBinderPropertyTest {
    private static final Tensor ROW = Tensor.of(new float[2], 1, 2);

    private final InputBinder binder = new InputBinder(List.of(
            new TensorSpec("age", DType.FLOAT32, List.of(-1L, 2L)),
            new TensorSpec("batch", null, null, TensorSpec.Kind.NESTED, false),
            new TensorSpec("mask", null, null, TensorSpec.Kind.TENSOR, true)));

    @Property(seed = "1", tries = 200)
    void theItemsOfANestedInputKeepTheirFlatNamesAndOrder(
            @ForAll @Size(max = 5) List<@StringLength(max = 4) @Chars({'a', '0', '.', '東'}) String> keys) {
        Map<String, Tensor> items = new LinkedHashMap<>();
        keys.forEach(key -> items.put("batch." + key, Tensor.scalar(key)));
        Map<String, Tensor> inputs = new LinkedHashMap<>(items);
        inputs.put("age", ROW);

        Arguments arguments = binder.bind(inputs, Set.of());

        assertThat(arguments.values()).containsExactly(ROW, null, null);
        assertThat(arguments.nested()).containsExactlyEntriesOf(items);
    }

    @Property(seed = "2", tries = 200)
    void aNameThatOnlyStartsLikeAnInputIsRefused(
            @ForAll @StringLength(min = 1, max = 3) @Chars({'s', '_', '\n'}) String suffix) {
        for (String name : List.of("batch" + suffix, "age." + suffix)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> binder.bind(Map.of("age", ROW, name, ROW), Set.of()))
                    .withMessageEndingWith("the inputs are [age, batch, mask]")
                    .withMessageNotContaining("\n");
        }
    }

    @Example
    void aMisspellingIsReportedAsOneAndNotAsAMissingInput() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> binder.bind(Map.of("Agee", ROW), Set.of()))
                .withMessageStartingWith("no input 'Agee' (did you mean 'age'?)");
    }

    @Example
    void onlyAnOptionalInputCanBeNone() {
        assertThat(binder.bind(Map.of("age", ROW), Set.of("mask")).none()).containsExactly("mask");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> binder.bind(Map.of(), Set.of("age")))
                .withMessage("input 'age' takes float32[?, 2], but got None");
    }
}
