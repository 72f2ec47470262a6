package dev.tenon.io;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.io.JsonTree.Numeral;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Names;
import dev.tenon.support.Shapes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** Makes one tensor of nested JSON arrays. No value is changed to fit, beyond rounding to the nearest float. */
final class JsonElements {
    static final String BASE64 = "b64";

    private static final int MAX_INTEGER_DIGITS = 20;
    private static final int MAX_NUMERAL_LENGTH = 100;

    private final long[] shape;
    private final List<@Nullable Object> values = new ArrayList<>();

    JsonElements(@Nullable Object nested) {
        List<Integer> dims = new ArrayList<>();
        for (Object first = nested; first instanceof List<?> list; first = list.isEmpty() ? null : list.get(0)) {
            dims.add(list.size());
        }
        if (dims.size() > Shapes.MAX_RANK) {
            throw new IllegalArgumentException("rank " + dims.size() + " is past the limit of " + Shapes.MAX_RANK);
        }
        shape = dims.stream().mapToLong(Integer::longValue).toArray();
        collect(nested, 0);
    }

    static boolean isBase64(@Nullable Object value) {
        return value instanceof Map<?, ?> map
                && map.keySet().equals(Set.of(BASE64))
                && map.get(BASE64) instanceof String;
    }

    private void collect(@Nullable Object value, int axis) {
        int length = value instanceof List<?> list ? list.size() : -1;
        long expected = axis < shape.length ? shape[axis] : -1;
        if (length != expected) {
            throw new IllegalArgumentException("the arrays are uneven: " + position(values.size(), axis) + " is "
                    + (length < 0 ? show(value) : "an array of " + length) + ", but the first is "
                    + (expected < 0 ? "a single value" : "an array of " + expected));
        }
        if (value instanceof List<?> list) {
            list.forEach(item -> collect(item, axis + 1));
        } else {
            values.add(value);
        }
    }

    /** The tensor, of a dtype chosen as {@code torch.tensor} chooses it if none is given. */
    Tensor toTensor(@Nullable DType given) {
        DType dtype = given == null ? infer() : given;
        if (dtype == DType.STRING) {
            byte[][] strings = new byte[values.size()][];
            Arrays.setAll(strings, this::bytes);
            return Tensor.ofBytes(strings, shape);
        }
        if (dtype.isFloatingPoint() || dtype.isComplex()) {
            return floats(dtype);
        }
        long[] integers = new long[values.size()];
        Arrays.setAll(integers, i -> integer(i, dtype));
        Tensor wide = Tensor.wrap(integers, shape);
        return dtype == DType.UINT64 ? wide.reinterpret(dtype) : wide.cast(dtype);
    }

    private DType infer() {
        Object first = values.isEmpty() ? null : values.get(0);
        // Among numbers, it is the stray "N/A" that is wrong, even when it comes first.
        boolean numeric = values.stream().anyMatch(Numeral.class::isInstance);
        if (!numeric && first instanceof Boolean) {
            return DType.BOOL;
        }
        if (!numeric && (isBase64(first) || (first instanceof String text && !JsonTree.isNonFinite(text)))) {
            return DType.STRING;
        }
        boolean whole = values.stream()
                .allMatch(value -> value instanceof Numeral numeral
                        && numeral.text().chars().allMatch(c -> c == '-' || Character.isDigit(c)));
        return whole && first != null ? DType.INT64 : DType.FLOAT32;
    }

    private byte[] bytes(int i) {
        Object value = values.get(i);
        try {
            if (value instanceof String text) {
                return Tensor.scalar(text).getBytes();
            }
            if (isBase64(value) && value instanceof Map<?, ?> map) {
                return Base64.getDecoder().decode((String) map.get(BASE64));
            }
        } catch (IllegalArgumentException e) {
            throw wrong(i, value instanceof String ? "whole characters" : "valid base64");
        }
        throw wrong(i, "a string");
    }

    private Tensor floats(DType dtype) {
        boolean wide = dtype == DType.FLOAT64 || dtype == DType.COMPLEX128;
        double[] numbers = new double[values.size()];
        Arrays.setAll(numbers, i -> wide ? Double.parseDouble(number(i)) : (double) Float.parseFloat(number(i)));
        Tensor real =
                Tensor.wrap(numbers, shape).cast(dtype.isComplex() ? (wide ? DType.FLOAT64 : DType.FLOAT32) : dtype);
        double[] rounded = real.toDoubleArray();
        for (int i = 0; i < rounded.length; i++) {
            if (Double.isInfinite(rounded[i]) && !JsonTree.isNonFinite(number(i))) {
                throw wrong(i, "within the range of " + dtype);
            }
        }
        if (!dtype.isComplex()) {
            return real;
        }
        if (values.isEmpty()) {
            return Tensor.zeros(dtype, shape);
        }
        if (shape.length == 0 || shape[shape.length - 1] != 2) {
            throw new IllegalArgumentException("each " + dtype + " value must be a pair [real, imaginary]");
        }
        return Tensors.adopt(dtype, Arrays.copyOf(shape, shape.length - 1), Tensors.storage(real));
    }

    private String number(int i) {
        Object value = values.get(i);
        if (value instanceof Numeral numeral) {
            return numeral.text();
        }
        if (value instanceof String text && JsonTree.isNonFinite(text)) {
            return text;
        }
        throw wrong(i, "a number");
    }

    private long integer(int i, DType dtype) {
        Object value = values.get(i);
        if (dtype == DType.BOOL && value instanceof Boolean flag) {
            return flag ? 1 : 0;
        }
        BigInteger whole = value instanceof Numeral numeral ? wholeNumber(numeral.text()) : null;
        int bits = dtype == DType.BOOL ? 1 : dtype.byteSize() * Byte.SIZE;
        boolean signed = dtype.isInteger() && !dtype.isUnsigned();
        if (whole == null || (signed ? whole.bitLength() >= bits : whole.signum() < 0 || whole.bitLength() > bits)) {
            throw wrong(i, dtype == DType.BOOL ? "true or false" : "a whole number within the range of " + dtype);
        }
        return whole.longValue();
    }

    /** Takes {@code 3.0} and {@code 1e3} too, since many writers have only one kind of number. */
    private static @Nullable BigInteger wholeNumber(String text) {
        if (text.length() > MAX_NUMERAL_LENGTH) {
            return null;
        }
        try {
            BigDecimal number = new BigDecimal(text).stripTrailingZeros();
            return number.scale() > 0 || number.scale() < -MAX_INTEGER_DIGITS ? null : number.toBigInteger();
        } catch (NumberFormatException | ArithmeticException e) {
            return null;
        }
    }

    private IllegalArgumentException wrong(int i, String expected) {
        return new IllegalArgumentException(
                position(i, shape.length) + " must be " + expected + ", but is " + show(values.get(i)));
    }

    /** The first {@code axes} indices of an element, such as {@code element [1][0]}. */
    private String position(int element, int axes) {
        StringBuilder indices = new StringBuilder();
        long rest = element;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            long dim = Math.max(1, shape[axis]);
            if (axis < axes) {
                indices.insert(0, "[" + (axis == 0 ? rest : rest % dim) + "]");
            }
            rest /= dim;
        }
        return axes == 0 ? "the value" : "element " + indices;
    }

    private static String show(@Nullable Object value) {
        if (value instanceof String text) {
            return "the string " + Names.quote(text);
        }
        if (value instanceof Numeral numeral) {
            return numeral.text().length() > MAX_NUMERAL_LENGTH ? "a very long number" : numeral.text();
        }
        return value instanceof Map ? "an object" : String.valueOf(value);
    }
}
