package dev.tenon.executor.kernel;

import dev.tenon.executor.expression.Expression;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Evaluates expressions over the rows of matrices, and stores each result or reduces it to one value for each row. An
 * output may be the same memory as an input. Thread-safe.
 */
public final class RowKernel {
    /** The most inputs and outputs together: each has a general-purpose register. */
    public static final int MAX_OPERANDS = 13;

    static final int ROW_COUNT = KernelArguments.FIRST;
    /** The byte offsets in a row at which the unrolled loop, the whole vectors and the row end. */
    static final int UNROLLED_END = ROW_COUNT + 1;

    static final int VECTORS_END = ROW_COUNT + 2;
    static final int ROW_END = ROW_COUNT + 3;
    /** An address and a row stride for each input, and then for each output. */
    static final int OPERANDS = ROW_COUNT + 4;

    private static final Map<Specification, RowKernel> KERNELS = new ConcurrentHashMap<>();

    private final MachineCode code;
    private final int unrolledBytes;

    /** What happens to the values of an expression. */
    public enum Reduction {
        NONE,
        SUM,
        /** The result for a row with NaN is unspecified. */
        MAX
    }

    /** One result of a kernel. */
    public record Output(Expression expression, Reduction reduction) {}

    /** Bit {@code i} of {@code broadcastMask} says that input {@code i} has one value for each row. */
    record Specification(List<Output> outputs, int inputCount, int broadcastMask) {}

    private RowKernel(Specification specification) {
        RowKernelGenerator generator = new RowKernelGenerator(specification);
        unrolledBytes = generator.unrollCount() * Cpu.VECTOR_BYTES;
        code = new MachineCode(generator::generate);
    }

    /**
     * Returns the kernel from a cache that grows with the distinct expressions in the process, and not with shapes.
     *
     * @param broadcastMask has bit {@code i} set if input {@code i} has one value for each row
     */
    public static RowKernel of(List<Output> outputs, int inputCount, int broadcastMask) {
        return KERNELS.computeIfAbsent(new Specification(outputs, inputCount, broadcastMask), RowKernel::new);
    }

    /** The kernel that stores one expression. */
    public static RowKernel map(Expression expression, int inputCount, int broadcastMask) {
        return of(List.of(new Output(expression, Reduction.NONE)), inputCount, broadcastMask);
    }

    /** Runs on the operands in {@code arguments}, which it leaves unchanged. Both counts are positive. */
    public void call(KernelArguments arguments, int rowCount, int columnCount) {
        long rowBytes = (long) columnCount * Float.BYTES;
        long[] slots = arguments.slots;
        slots[ROW_COUNT] = rowCount;
        slots[UNROLLED_END] = rowBytes - unrolledBytes + 1;
        slots[VECTORS_END] = rowBytes - Cpu.VECTOR_BYTES + 1;
        slots[ROW_END] = rowBytes;
        arguments.setMask(columnCount);
        code.call(arguments);
    }
}
