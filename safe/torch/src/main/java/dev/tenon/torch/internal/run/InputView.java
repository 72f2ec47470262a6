package dev.tenon.torch.internal.run;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.jetbrains.annotations.UnknownNullability;

/**
 * The inputs of one call, as a program's check sees them.
 *
 * @param values one for each input spec; null for an input that was left out, or that stays native
 * @param nativeShapes the shapes of the inputs that stay native, by index
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record InputView(@UnknownNullability Tensor[] values, Map<Integer, long[]> nativeShapes) {
    /** The shape of a tensor that was given. The caller must not modify it. */
    public long[] getShape(int input) {
        Tensor value = values[input];
        return value == null ? Objects.requireNonNull(nativeShapes.get(input)) : Tensors.shape(value);
    }

    /** The value of a Python number or bool, or NaN if the input is none. */
    public double getNumber(int input) {
        Tensor value = values[input];
        return value == null
                        || value.rank() != 0
                        || value.dtype() == DType.STRING
                        || value.dtype().isComplex()
                ? Double.NaN
                : value.cast(DType.FLOAT64).getDouble();
    }

    /** Such as {@code float32[2, 3]}, with the value if the rank is 0. */
    public String describe(int input) {
        Tensor value = values[input];
        if (value == null) {
            return "the previous call's output of shape " + Arrays.toString(nativeShapes.get(input));
        }
        return value.rank() == 0 ? value.toString() : Tensors.typeOf(value);
    }
}
