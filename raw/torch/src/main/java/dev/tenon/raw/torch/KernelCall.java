package dev.tenon.raw.torch;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.annotations.NotNull;

/**
 * The arguments and results of one call of a {@link JavaOperators Java operator}. It is valid only during that call, on
 * its thread. Arguments are identified by their index in the schema.
 */
public final class KernelCall {
    private static final int INT32 = 3;
    private static final int INT64 = 4;
    private static final int FLOAT64 = 7;
    private static final int CPU = 0;

    private final long[] arguments;
    private final List<Long> results = new ArrayList<>();

    KernelCall(long[] arguments) {
        this.arguments = arguments;
    }

    /** An {@code int} argument. */
    public long getLong(int index) {
        return arguments[index];
    }

    /** A {@code float} argument. */
    public double getDouble(int index) {
        return Double.longBitsToDouble(arguments[index]);
    }

    /** A {@code bool} argument. */
    public boolean getBoolean(int index) {
        return (byte) arguments[index] != 0;
    }

    /** The shape of a tensor argument. */
    public long @NotNull [] getShape(int index) {
        long rank = StableAbi.callForResult("aoti_torch_get_dim", arguments[index]);
        return view(StableAbi.callForResult("aoti_torch_get_sizes", arguments[index]), JAVA_LONG, rank)
                .toArray(JAVA_LONG);
    }

    /** A copy of the elements of a tensor argument, which must be float64, contiguous and on the CPU. */
    public double @NotNull [] readDoubles(int index) {
        return viewElements(index, JAVA_DOUBLE, FLOAT64).toArray(JAVA_DOUBLE);
    }

    /** A copy of the elements of a tensor argument, which must be int64, contiguous and on the CPU. */
    public long @NotNull [] readLongs(int index) {
        return viewElements(index, JAVA_LONG, INT64).toArray(JAVA_LONG);
    }

    /** Adds the first {@code count} values as the next result, an int32 vector. */
    public void addResult(int @NotNull [] values, int count) {
        MemorySegment.copy(values, 0, allocateResult(JAVA_INT, INT32, count), JAVA_INT, 0, count);
    }

    /** Adds the first {@code count} values as the next result, a float64 vector. */
    public void addResult(double @NotNull [] values, int count) {
        MemorySegment.copy(values, 0, allocateResult(JAVA_DOUBLE, FLOAT64, count), JAVA_DOUBLE, 0, count);
    }

    /** The handles of the results, which the caller takes over. */
    List<Long> getResults() {
        return results;
    }

    private MemorySegment allocateResult(ValueLayout element, int dtype, int count) {
        try (Arena arena = Arena.ofConfined()) {
            long sizes = arena.allocateFrom(JAVA_LONG, count).address();
            long strides = arena.allocateFrom(JAVA_LONG, 1).address();
            results.add(StableAbi.callForResult("aoti_torch_empty_strided", 1, sizes, strides, dtype, CPU, 0));
        }
        return view(StableAbi.callForResult("aoti_torch_get_data_ptr", results.getLast()), element, count);
    }

    private MemorySegment viewElements(int index, ValueLayout element, int dtype) {
        long tensor = arguments[index];
        if ((int) StableAbi.callForResult("aoti_torch_get_dtype", tensor) != dtype
                || (int) StableAbi.callForResult("aoti_torch_get_device_type", tensor) != CPU
                || (byte) StableAbi.callForResult("aoti_torch_is_contiguous", tensor) == 0) {
            throw new IllegalArgumentException(
                    "argument " + index + " must be a contiguous CPU tensor of ScalarType " + dtype);
        }
        long count = Arrays.stream(getShape(index)).reduce(1, Math::multiplyExact);
        return view(StableAbi.callForResult("aoti_torch_get_data_ptr", tensor), element, count);
    }

    private static MemorySegment view(long address, ValueLayout element, long count) {
        return MemorySegment.ofAddress(address).reinterpret(count * element.byteSize());
    }
}
