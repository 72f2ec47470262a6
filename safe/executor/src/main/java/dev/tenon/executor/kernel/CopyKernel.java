package dev.tenon.executor.kernel;

import static dev.tenon.executor.kernel.KernelArguments.FIRST;
import static dev.tenon.executor.kernel.KernelArguments.locate;
import static dev.tenon.executor.x86.Register.R10;
import static dev.tenon.executor.x86.Register.R11;
import static dev.tenon.executor.x86.Register.R8;
import static dev.tenon.executor.x86.Register.R9;
import static dev.tenon.executor.x86.Register.RAX;
import static dev.tenon.executor.x86.Register.RBX;
import static dev.tenon.executor.x86.Register.RCX;
import static dev.tenon.executor.x86.Register.RDX;
import static dev.tenon.executor.x86.Register.RSI;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.x86.Assembler;

/** Copies a matrix between any two strided layouts. Thread-safe. */
public final class CopyKernel {
    public static final CopyKernel FLOATS = new CopyKernel(Float.BYTES);

    private static final CopyKernel BYTES = new CopyKernel(1);
    private static final CopyKernel SHORTS = new CopyKernel(Short.BYTES);
    private static final CopyKernel LONGS = new CopyKernel(Long.BYTES);
    private static final RowKernel CONTIGUOUS = RowKernel.map(new Expression.Input(0), 1, 0);

    private static final int ROW_COUNT = FIRST;
    private static final int COLUMN_COUNT = FIRST + 1;
    /** Each of these is an address, a row stride and a column stride. */
    private static final int SOURCE = FIRST + 2;

    private static final int TARGET = FIRST + 5;

    private final int elementBytes;
    private final MachineCode code;

    /** A matrix in memory, with strides in bytes. */
    public record Matrix(long address, long rowStride, long columnStride) {}

    private CopyKernel(int elementBytes) {
        this.elementBytes = elementBytes;
        code = new MachineCode(assembler -> generate(assembler, elementBytes));
    }

    /** The kernel for elements of 1, 2, 4 or 8 bytes. */
    public static CopyKernel forElementBytes(int elementBytes) {
        return switch (elementBytes) {
            case 1 -> BYTES;
            case Short.BYTES -> SHORTS;
            case Float.BYTES -> FLOATS;
            default -> LONGS;
        };
    }

    /** Both counts are positive. */
    public void copy(KernelArguments arguments, Matrix source, Matrix target, int rowCount, int columnCount) {
        if (elementBytes == Float.BYTES && source.columnStride == Float.BYTES && target.columnStride == Float.BYTES) {
            arguments.setOperand(0, source.address, source.rowStride).setOperand(1, target.address, target.rowStride);
            CONTIGUOUS.call(arguments, rowCount, columnCount);
            return;
        }
        // An inner loop of a few elements would spend its time on branches.
        int swap = columnCount < 8 && rowCount > columnCount ? 1 : 0;
        long[] slots = arguments.slots;
        slots[ROW_COUNT + swap] = rowCount;
        slots[COLUMN_COUNT - swap] = columnCount;
        slots[SOURCE] = source.address;
        slots[SOURCE + 1 + swap] = source.rowStride;
        slots[SOURCE + 2 - swap] = source.columnStride;
        slots[TARGET] = target.address;
        slots[TARGET + 1 + swap] = target.rowStride;
        slots[TARGET + 2 - swap] = target.columnStride;
        code.call(arguments);
    }

    private static void generate(Assembler assembler, int elementBytes) {
        assembler.load(R8, locate(SOURCE));
        assembler.load(R9, locate(TARGET));
        assembler.load(R10, locate(SOURCE + 2));
        assembler.load(R11, locate(TARGET + 2));
        assembler.repeat(RBX, locate(ROW_COUNT), () -> {
            assembler.loadAddress(RSI, R8.at(0));
            assembler.loadAddress(RDX, R9.at(0));
            assembler.repeat(RCX, locate(COLUMN_COUNT), () -> {
                assembler.load(RAX, RSI.at(0), elementBytes);
                assembler.store(RDX.at(0), RAX, elementBytes);
                assembler.loadAddress(RSI, RSI.at(R10, 0));
                assembler.loadAddress(RDX, RDX.at(R11, 0));
            });
            assembler.add(R8, locate(SOURCE + 1));
            assembler.add(R9, locate(TARGET + 1));
        });
    }
}
