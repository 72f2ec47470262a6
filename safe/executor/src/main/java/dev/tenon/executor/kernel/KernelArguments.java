package dev.tenon.executor.kernel;

import dev.tenon.executor.memory.Mapping;
import dev.tenon.executor.memory.Memory;
import dev.tenon.executor.x86.Operand.Address;
import dev.tenon.executor.x86.Register;
import java.lang.foreign.MemorySegment;

/** The array of 64-bit slots through which one thread passes arguments to kernels, which may overwrite them. */
public final class KernelArguments {
    /** The most rows in one call of a {@link TileKernel}. */
    public static final int MAX_TABLE_ROWS = 768;

    /** The most parameters of a {@link RowKernel}. */
    public static final int MAX_PARAMETERS = 32;

    /** The MXCSR value to run under, or 0 to keep the thread's. */
    static final int MXCSR = 0;
    /** The address of the mask for a partial vector. */
    static final int MASK = 1;
    /** The first of the slots that each kind of kernel defines. */
    static final int FIRST = 2;

    static final int PARAMETERS = 40;
    /** The input offset and the output offset of each row. */
    static final int TABLE = PARAMETERS + MAX_PARAMETERS;

    private static final int FLUSH_TO_ZERO_MXCSR = 0x9FC0;
    /** The address of a vector of zeros that follows a vector of ones. */
    private static final long MASK_END = createMasks();

    final long[] slots = new long[TABLE + 2 * MAX_TABLE_ROWS];
    final MemorySegment segment = MemorySegment.ofArray(slots);

    /** With {@code flushDenormals}, kernels read and write denormal floats as zero. */
    public KernelArguments(boolean flushDenormals) {
        slots[MXCSR] = flushDenormals ? FLUSH_TO_ZERO_MXCSR : 0;
    }

    public void setParameter(int index, float value) {
        slots[PARAMETERS + index] = Float.floatToRawIntBits(value);
    }

    /** Sets the byte offsets of one row of a {@link TileKernel}. */
    public void setTableRow(int row, long inputOffset, long outputOffset) {
        slots[TABLE + 2 * row] = inputOffset;
        slots[TABLE + 2 * row + 1] = outputOffset;
    }

    /** Sets the leading rows of the table from pairs of offsets. */
    public void setTable(long[] offsets) {
        System.arraycopy(offsets, 0, slots, TABLE, offsets.length);
    }

    /** Sets input or output {@code index} of a {@link RowKernel}. The outputs follow the inputs. */
    public KernelArguments setOperand(int index, long address, long rowStrideBytes) {
        slots[RowKernel.OPERANDS + 2 * index] = address;
        slots[RowKernel.OPERANDS + 2 * index + 1] = rowStrideBytes;
        return this;
    }

    /** Selects the lanes of the last, partial vector of {@code columnCount} floats. */
    void setMask(int columnCount) {
        slots[MASK] = MASK_END - (long) (columnCount & (Cpu.LANE_COUNT - 1)) * Float.BYTES;
    }

    /** Where generated code finds a slot. */
    static Address locate(int slot) {
        return Register.RDI.at(slot * Long.BYTES);
    }

    private static long createMasks() {
        long address = new Mapping(2L * Memory.ALIGNMENT).address();
        Memory.slice(address, Memory.ALIGNMENT).fill((byte) -1);
        return address + Memory.ALIGNMENT;
    }
}
