package dev.tenon.executor.x86;

import static dev.tenon.executor.x86.Assembler.NO_IMMEDIATE;

import dev.tenon.executor.x86.Operand.Address;
import dev.tenon.executor.x86.Operand.Direct;

/**
 * Emits operations on full-width vectors, and hides how AVX2 and AVX-512 differ in masks, comparisons and shuffles.
 * Vector registers are numbers.
 */
public final class VectorAssembler {
    /** The predicates of {@code vcmpps}. All but the last are false if an operand is NaN. */
    public static final int EQUAL = 0x00;

    public static final int LESS = 0x11;
    public static final int UNORDERED = 0x03;

    private static final int TAIL_MASK = 1;
    private static final int COMPARISON_MASK = 2;
    private static final int ZEROING = 0x80;

    private final Assembler assembler;
    private final boolean evex;
    private final int maskRegister;

    public VectorAssembler(Assembler assembler, InstructionSet instructionSet) {
        this.assembler = assembler;
        evex = instructionSet != InstructionSet.AVX2;
        maskRegister = instructionSet.registerCount() - 1;
    }

    /** {@code target = left OP right}. */
    public void apply(Opcode opcode, int target, int left, Operand right) {
        emit(opcode, target, left, right, NO_IMMEDIATE);
    }

    public void apply(Opcode opcode, int target, int left, int right) {
        apply(opcode, target, left, new Direct(right));
    }

    /** {@code target = OP source}. */
    public void applyUnary(Opcode opcode, int target, Operand source) {
        emit(opcode, target, 0, source, NO_IMMEDIATE);
    }

    public void load(int target, Operand source) {
        applyUnary(Opcode.VMOVUPS, target, source);
    }

    public void broadcast(int target, Address source) {
        applyUnary(Opcode.VBROADCASTSS, target, source);
    }

    public void clear(int target) {
        apply(Opcode.VXORPS, target, target, target);
    }

    public void store(Address target, int source) {
        applyUnary(Opcode.VMOVUPS_STORE, source, target);
    }

    public void storeFirstLane(Address target, int source) {
        applyUnary(Opcode.VMOVSS_STORE, source, target);
    }

    public void shiftLeft(int target, int source, int bitCount) {
        emit(Opcode.VPSLLD, 6, target, new Direct(source), bitCount);
    }

    /** Loads the mask for the masked operations. It occupies the last vector register. */
    public void loadMask(Address source) {
        load(maskRegister, source);
        if (evex) {
            applyUnary(Opcode.VPMOVD2M, TAIL_MASK, new Direct(maskRegister));
        }
    }

    /** Loads the lanes of the mask, and clears the others without reading them. */
    public void loadMasked(int target, Address source) {
        if (evex) {
            assembler.emitEvex(Opcode.VMOVUPS, target, 0, source, NO_IMMEDIATE, TAIL_MASK | ZEROING);
        } else {
            apply(Opcode.VMASKMOVPS, target, maskRegister, source);
        }
    }

    public void storeMasked(Address target, int source) {
        if (evex) {
            assembler.emitEvex(Opcode.VMOVUPS_STORE, source, 0, target, NO_IMMEDIATE, TAIL_MASK);
        } else {
            apply(Opcode.VMASKMOVPS_STORE, source, maskRegister, target);
        }
    }

    /** Copies the lanes of the mask from {@code source} to {@code target}. */
    public void moveMasked(int target, int source) {
        blend(target, target, new Direct(source), evex ? TAIL_MASK : maskRegister);
    }

    /** {@code target = left PREDICATE right ? ifTrue : ifFalse}. It overwrites {@code temporary}, which is no input. */
    public void select(int target, int temporary, int predicate, int left, Operand right, int ifTrue, int ifFalse) {
        int condition = evex ? COMPARISON_MASK : temporary;
        emit(Opcode.VCMPPS, condition, left, right, predicate);
        blend(target, ifFalse, new Direct(ifTrue), condition);
    }

    /** Leaves the sum or maximum of the lanes of {@code target} in each of them. */
    public void reduce(Opcode opcode, int target, int temporary) {
        Direct source = new Direct(target);
        if (evex) {
            emit(Opcode.VSHUFF32X4, temporary, target, source, 0x4E);
            apply(opcode, target, target, temporary);
            emit(Opcode.VSHUFF32X4, temporary, target, source, 0xB1);
        } else {
            emit(Opcode.VPERM2F128, temporary, target, source, 1);
        }
        apply(opcode, target, target, temporary);
        for (int permutation : new int[] {0x4E, 0xB1}) {
            emit(Opcode.VPERMILPS, temporary, 0, source, permutation);
            apply(opcode, target, target, temporary);
        }
    }

    private void blend(int target, int ifFalse, Operand ifTrue, int condition) {
        if (evex) {
            assembler.emitEvex(Opcode.VBLENDMPS, target, ifFalse, ifTrue, NO_IMMEDIATE, condition);
        } else {
            assembler.emitVex(Opcode.VBLENDVPS, target, ifFalse, ifTrue, condition << 4);
        }
    }

    private void emit(Opcode opcode, int register, int source, Operand operand, int immediate) {
        if (evex) {
            assembler.emitEvex(opcode, register, source, operand, immediate, 0);
        } else {
            assembler.emitVex(opcode, register, source, operand, immediate);
        }
    }
}
