package dev.tenon.torch.internal.boxed;

import dev.tenon.DType;
import dev.tenon.Tensor;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * What a stack holds besides null, {@code Boolean}, {@code Long}, {@code Double}, {@code String}, {@link Tensor} and
 * {@link Handle}. A string that need not be UTF-8 is a tensor of one string.
 */
public sealed interface Boxed {
    /** A Python {@code complex}. */
    record Complex(double real, double imaginary) implements Boxed {}

    /** A tensor with a name, or null, for each dimension. */
    record Named(Tensor tensor, List<@Nullable String> names) implements Boxed {}

    /** A list. One that libtorch returns has the element type {@code Any}. */
    record ListOf(TorchType element, List<?> items) implements Boxed {}

    /** A tuple. */
    record Tuple(List<?> items) implements Boxed {}

    /** A dict, as pairs of key and value. */
    record Dict(TorchType key, TorchType value, List<Tuple> entries) implements Boxed {}

    /** A tensor to be allocated and left uninitialised. */
    record Empty(DType dtype, long size) implements Boxed {}

    /** Where a tensor is. */
    enum Device implements Boxed {
        CPU
    }

    /** A result with no Java form, such as an object. */
    enum Opaque implements Boxed {
        VALUE
    }
}
