package dev.tenon.executor.kernel;

import static dev.tenon.executor.kernel.KernelArguments.locate;
import static dev.tenon.executor.x86.Register.R14;
import static dev.tenon.executor.x86.Register.R15;
import static dev.tenon.executor.x86.Register.RAX;
import static dev.tenon.executor.x86.Register.RBP;
import static dev.tenon.executor.x86.Register.RBX;
import static dev.tenon.executor.x86.Register.RCX;
import static dev.tenon.executor.x86.Register.RDI;
import static dev.tenon.executor.x86.Register.RDX;
import static dev.tenon.executor.x86.Register.RSI;

import dev.tenon.executor.kernel.TileKernel.RowHeader;
import dev.tenon.executor.x86.Assembler;
import dev.tenon.executor.x86.Assembler.Condition;
import dev.tenon.executor.x86.InstructionSet;
import dev.tenon.executor.x86.Opcode;
import dev.tenon.executor.x86.Operand;
import dev.tenon.executor.x86.Operand.Address;
import dev.tenon.executor.x86.Register;
import dev.tenon.executor.x86.VectorAssembler;
import java.util.List;

/**
 * Generates one variant of a {@link TileKernel}. RSI points into the table, R8 to R13 hold the rows' offsets, RAX is
 * the input, RBX the weights and RDX the next address to prefetch. R15 is the panel's offset in a row, and R14, RBP and RCX
 * count outer taps, inner taps and depth.
 */
final class TileKernelGenerator {
    private static final List<Register> ROWS =
            List.of(Register.R8, Register.R9, Register.R10, Register.R11, Register.R12, Register.R13);
    private static final int TABLE_ROW_BYTES = 2 * Long.BYTES;

    private static final int FIRST_WEIGHT = TileKernel.TILE_ROWS * TileKernel.PANEL_VECTORS;
    private static final int ELEMENT = FIRST_WEIGHT + TileKernel.PANEL_VECTORS;
    private static final int TEMPORARY = ELEMENT + 1;

    private final Assembler assembler;
    private final VectorAssembler vectors;
    private final TileKernel kernel;
    private final int rowCount;
    private final int vectorCount;
    private final boolean masked;
    private final boolean accumulates;
    /** Whether the registers hold 16-bit partial sums, and the 32-bit sums are in the scratch memory at RBP. */
    private final boolean widens;

    /** Emits code for one accumulator. */
    private interface CellAction {
        void emit(int row, int vector, int accumulator);
    }

    TileKernelGenerator(
            Assembler assembler,
            TileKernel kernel,
            int rowCount,
            int vectorCount,
            boolean masked,
            boolean accumulates) {
        this.assembler = assembler;
        this.kernel = kernel;
        this.rowCount = rowCount;
        this.vectorCount = vectorCount;
        this.masked = masked;
        this.accumulates = accumulates;
        vectors = new VectorAssembler(assembler, Cpu.INSTRUCTION_SET);
        widens = kernel == TileKernel.INT8_PRODUCT && Cpu.INSTRUCTION_SET != InstructionSet.AVX512_VNNI;
    }

    /** A tile goes through all panels of a call, so that its rows are read and written in sequence. */
    void generate() {
        int rowBytes = vectorCount * Cpu.VECTOR_BYTES;
        assembler.load(RDX, locate(TileKernel.PREFETCH));
        assembler.load(RSI, locate(TileKernel.TABLE_OFFSET));
        assembler.loadAddress(RSI, RSI.at(RDI, 0));
        assembler.countDown(locate(TileKernel.TILE_COUNT), () -> {
            for (int row = 0; row < rowCount; row++) {
                assembler.load(ROWS.get(row), RSI.at(row * TABLE_ROW_BYTES));
            }
            assembler.load(RBX, locate(TileKernel.WEIGHTS));
            assembler.clear(R15);
            assembler.repeatWhile(Condition.LESS, () -> {
                emitTile();
                assembler.add(RBX, locate(TileKernel.PANEL_SKIP));
                assembler.add(R15, rowBytes);
                assembler.compare(R15, locate(TileKernel.COLUMNS_END));
            });
            assembler.add(RSI, rowCount * TABLE_ROW_BYTES);
        });
        assembler.store(locate(TileKernel.PREFETCH), RDX, Long.BYTES);
    }

    private void emitTile() {
        assembler.load(RAX, locate(TileKernel.INPUT));
        if (!kernel.isProduct()) {
            assembler.loadAddress(RAX, RAX.at(R15, 0));
        }
        forEachCell((_, _, accumulator) -> {
            if (kernel == TileKernel.MAX) {
                vectors.load(accumulator, Operand.Constant.of(Float.NEGATIVE_INFINITY));
            } else {
                vectors.clear(accumulator);
            }
        });
        if (kernel == TileKernel.INT8_PRODUCT) {
            emitInt8Product();
        } else if (kernel == TileKernel.PAIRED_PRODUCT) {
            emitPairedProduct();
        } else {
            assembler.repeat(R14, locate(TileKernel.OUTER_COUNT), () -> {
                assembler.repeat(RBP, locate(TileKernel.INNER_COUNT), () -> {
                    emitTap();
                    assembler.add(RAX, locate(TileKernel.INNER_SKIP));
                });
                assembler.add(RAX, locate(TileKernel.OUTER_SKIP));
                assembler.add(RBX, locate(TileKernel.WEIGHT_SKIP));
            });
        }
        emitStores();
    }

    private void emitTap() {
        if (kernel == TileKernel.PRODUCT) {
            emitDepthLoop(TileKernel.ITERATION_COUNT, TileKernel.UNROLL_COUNT);
            emitDepthLoop(TileKernel.REMAINDER_COUNT, 1);
            return;
        }
        if (kernel == TileKernel.DEPTHWISE) {
            loadWeights(0);
            assembler.add(RBX, vectorCount * Cpu.VECTOR_BYTES);
        }
        forEachCell((row, vector, accumulator) -> {
            Address input = RAX.at(ROWS.get(row), vector * Cpu.VECTOR_BYTES);
            switch (kernel) {
                case DEPTHWISE -> vectors.apply(Opcode.VFMADD231PS, accumulator, FIRST_WEIGHT + vector, input);
                case SUM -> vectors.apply(Opcode.VADDPS, accumulator, accumulator, input);
                default -> {
                    // The instruction returns a NaN from the input, but would drop one in the accumulator.
                    vectors.apply(Opcode.VMAXPS, ELEMENT, accumulator, input);
                    Operand self = new Operand.Direct(accumulator);
                    vectors.select(
                            accumulator, TEMPORARY, VectorAssembler.UNORDERED, accumulator, self, accumulator, ELEMENT);
                }
            }
        });
    }

    private void emitInt8Product() {
        if (widens) {
            assembler.load(RBP, locate(TileKernel.SCRATCH));
            forEachCell((_, _, accumulator) -> vectors.store(locateSum(accumulator), accumulator));
        }
        emitDepthLoop(TileKernel.ITERATION_COUNT, TileKernel.UNROLL_COUNT);
        forEachCell((_, _, accumulator) ->
                vectors.applyUnary(Opcode.VCVTDQ2PS, accumulator, new Operand.Direct(accumulator)));
    }

    private void emitPairedProduct() {
        // The loop is bound by its loads, so the prefetches' step is in a register.
        assembler.load(RBP, locate(TileKernel.PREFETCH_STEP));
        assembler.repeat(RCX, locate(TileKernel.ITERATION_COUNT), () -> {
            for (int step = 0; step < TileKernel.PAIRED_PERIOD; step += 2) {
                emitPairedSteps(step);
                if (step % (TileKernel.PAIRED_PERIOD / TileKernel.PREFETCHES_PER_ITERATION) == 0) {
                    assembler.prefetch(RDX.at(0));
                    assembler.loadAddress(RDX, RDX.at(RBP, 0));
                }
            }
            assembler.add(RAX, TileKernel.PAIRED_PERIOD * Float.BYTES);
            assembler.add(RBX, TileKernel.PAIRED_PERIOD * vectorCount * Cpu.VECTOR_BYTES);
        });
        assembler.load(RAX, locate(TileKernel.ROW_START));
        assembler.load(RCX, locate(TileKernel.SCRATCH));
        forEachCell((row, vector, accumulator) -> {
            if (!accumulates) {
                vectors.broadcast(TEMPORARY, RAX.at(ROWS.get(row), RowHeader.SURPLUS + vector % 2 * Float.BYTES));
                vectors.apply(Opcode.VADDPS, TEMPORARY, TEMPORARY, RCX.at(R15, vector * Cpu.VECTOR_BYTES));
                vectors.apply(Opcode.VSUBPS, accumulator, accumulator, TEMPORARY);
            }
            if (vector == 0) {
                vectors.broadcast(ELEMENT, RAX.at(ROWS.get(row), RowHeader.FACTOR));
            }
            vectors.apply(Opcode.VMULPS, accumulator, accumulator, ELEMENT);
        });
    }

    /** Two depth steps. The last paired vector overwrites the elements, since AVX2 has no register to spare. */
    private void emitPairedSteps(int step) {
        int weights = FIRST_WEIGHT - vectorCount;
        int parity = step / 2 % 2;
        boolean subtracts = step >= TileKernel.UNROLL_COUNT;
        for (int i = 0; i < 2 * vectorCount; i++) {
            vectors.load(weights + i, RBX.at((step * vectorCount + i) * Cpu.VECTOR_BYTES));
        }
        for (int row = 0; row < rowCount; row++) {
            int accumulators = row * vectorCount;
            vectors.broadcast(ELEMENT, RAX.at(ROWS.get(row), step * Float.BYTES));
            vectors.broadcast(ELEMENT + 1, RAX.at(ROWS.get(row), (step + 1) * Float.BYTES));
            for (int vector = 1 - parity; vector < vectorCount; vector += 2) {
                vectors.apply(Opcode.VFMADD231PS, accumulators + vector, ELEMENT, weights + vector);
                vectors.apply(Opcode.VFMADD231PS, accumulators + vector, ELEMENT + 1, weights + vectorCount + vector);
            }
            for (int vector = parity; vector < vectorCount; vector += 2) {
                int sums = vector + 2 < vectorCount ? ELEMENT + 2 : ELEMENT;
                Opcode combine = subtracts ? Opcode.VSUBPS : Opcode.VADDPS;
                vectors.apply(combine, sums, ELEMENT, weights + vectorCount + vector);
                vectors.apply(combine, sums + 1, ELEMENT + 1, weights + vector);
                vectors.apply(
                        subtracts ? Opcode.VFNMADD231PS : Opcode.VFMADD231PS, accumulators + vector, sums, sums + 1);
            }
        }
    }

    private void emitDepthLoop(int countSlot, int stepCount) {
        assembler.compare(locate(countSlot), 0);
        assembler.skipIf(
                Condition.ZERO,
                () -> assembler.repeat(RCX, locate(countSlot), () -> {
                    for (int step = 0; step < stepCount; step++) {
                        emitDepthStep(step);
                        emitPrefetches(step, stepCount);
                    }
                    assembler.add(RAX, stepCount * Float.BYTES);
                    assembler.add(RBX, stepCount * vectorCount * Cpu.VECTOR_BYTES);
                }));
    }

    /** Spreads an iteration's prefetches over its steps. */
    private void emitPrefetches(int step, int stepCount) {
        int total = stepCount == 1 ? 0 : TileKernel.PREFETCHES_PER_ITERATION;
        for (int i = total * step / stepCount; i < total * (step + 1) / stepCount; i++) {
            assembler.prefetch(RDX.at(0));
            assembler.add(RDX, locate(TileKernel.PREFETCH_STEP));
        }
    }

    private void emitDepthStep(int step) {
        loadWeights(step);
        forEachCell((row, vector, accumulator) -> {
            if (vector == 0) {
                vectors.broadcast(ELEMENT, RAX.at(ROWS.get(row), step * Float.BYTES));
            }
            int weight = FIRST_WEIGHT + vector;
            if (!widens) {
                Opcode opcode = kernel == TileKernel.PRODUCT ? Opcode.VFMADD231PS : Opcode.VPDPBUSD;
                vectors.apply(opcode, accumulator, ELEMENT, weight);
            } else if (step == 0) {
                vectors.apply(Opcode.VPMADDUBSW, accumulator, ELEMENT, weight);
            } else {
                vectors.apply(Opcode.VPMADDUBSW, TEMPORARY, ELEMENT, weight);
                vectors.apply(Opcode.VPADDW, accumulator, accumulator, TEMPORARY);
            }
            if (widens && step == TileKernel.UNROLL_COUNT - 1) {
                vectors.apply(Opcode.VPMADDWD, accumulator, accumulator, new Operand.Constant(0x0001_0001));
                vectors.apply(Opcode.VPADDD, accumulator, accumulator, locateSum(accumulator));
                vectors.store(locateSum(accumulator), accumulator);
            }
        });
    }

    private void loadWeights(int step) {
        for (int vector = 0; vector < vectorCount; vector++) {
            vectors.load(FIRST_WEIGHT + vector, RBX.at((step * vectorCount + vector) * Cpu.VECTOR_BYTES));
        }
    }

    private void emitStores() {
        if (masked) {
            assembler.load(RAX, locate(KernelArguments.MASK));
            vectors.loadMask(RAX.at(0));
        }
        assembler.load(RAX, locate(TileKernel.OUTPUT));
        assembler.loadAddress(RAX, RAX.at(R15, 0));
        forEachCell((row, vector, accumulator) -> {
            if (vector == 0) {
                assembler.load(RCX, RSI.at(row * TABLE_ROW_BYTES + Long.BYTES));
            }
            Address output = RAX.at(RCX, vector * Cpu.VECTOR_BYTES);
            if (masked && vector == vectorCount - 1) {
                if (accumulates) {
                    vectors.loadMasked(ELEMENT, output);
                    vectors.apply(Opcode.VADDPS, accumulator, accumulator, ELEMENT);
                }
                vectors.storeMasked(output, accumulator);
            } else {
                if (accumulates) {
                    vectors.apply(Opcode.VADDPS, accumulator, accumulator, output);
                }
                vectors.store(output, accumulator);
            }
        });
    }

    private void forEachCell(CellAction action) {
        for (int row = 0; row < rowCount; row++) {
            for (int vector = 0; vector < vectorCount; vector++) {
                action.emit(row, vector, row * vectorCount + vector);
            }
        }
    }

    private static Address locateSum(int accumulator) {
        return RBP.at(accumulator * Cpu.VECTOR_BYTES);
    }
}
