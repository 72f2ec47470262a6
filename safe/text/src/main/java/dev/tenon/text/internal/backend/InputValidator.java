package dev.tenon.text.internal.backend;

import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.text.internal.architecture.Architecture;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Refuses the inputs that a model's specs allow but its weights don't. Thread-safe. */
record InputValidator(List<TensorSpec> specs, Architecture.Dimensions dimensions) implements Consumer<Tensor[]> {
    /** Takes a tensor or null for each spec. The first is {@code input_ids}. */
    @Override
    public void accept(Tensor[] inputs) {
        long[] shape = inputs[0].shape();
        if (shape[0] == 0 || shape[1] == 0 || shape[1] > dimensions.maxLength()) {
            throw new IllegalArgumentException("input_ids has the shape " + Arrays.toString(shape)
                    + ", but the model takes at least one row of 1 to " + dimensions.maxLength() + " tokens");
        }
        for (int i = 0; i < inputs.length; i++) {
            if (inputs[i] != null) {
                validate(specs.get(i).name(), inputs[i], shape);
            }
        }
    }

    private void validate(String name, Tensor input, long[] idsShape) {
        long[] expectedShape = Arrays.copyOf(idsShape, input.rank());
        if (!Arrays.equals(input.shape(), expectedShape)) {
            throw new IllegalArgumentException(name + " has the shape " + Arrays.toString(input.shape())
                    + ", but input_ids requires " + Arrays.toString(expectedShape));
        }
        long maximum = switch (name) {
            case TensorNames.INPUT_IDS -> dimensions.vocabularySize() - 1;
            case TensorNames.TOKEN_TYPE_IDS -> dimensions.typeCount() - 1;
            case TensorNames.ATTENTION_MASK -> 1;
            default -> Long.MAX_VALUE;
        };
        LongBuffer values = input.asLongBuffer();
        for (int index = 0; index < values.limit(); index++) {
            long value = values.get(index);
            if (value < 0 || value > maximum) {
                throw new IllegalArgumentException(name + " has the value " + value + " at flat index " + index
                        + ", outside the range from 0 to " + maximum);
            }
        }
    }
}
