package dev.tenon.executor.kernel;

import dev.tenon.executor.x86.Opcode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Straight-line vector code in static single assignment form. A value is the index of its instruction. */
final class VectorProgram {
    private final List<Instruction> instructions = new ArrayList<>();

    /** What an instruction does. */
    enum Kind {
        /** A vector in the constant pool, which takes no register. */
        CONSTANT,
        LOAD_INPUT,
        LOAD_PARAMETER,
        UNARY,
        BINARY,
        SHIFT_LEFT,
        MULTIPLY_ADD,
        SELECT,
        OUTPUT
    }

    /** {@code immediate} is the constant's bits, an index, a bit count or a predicate, as {@code kind} requires. */
    record Instruction(Kind kind, Opcode opcode, int immediate, List<Integer> inputs) {}

    /** The register of each value, numbered from 0, and how many registers there are. */
    record Allocation(List<Integer> registers, int registerCount) {}

    List<Instruction> instructions() {
        return instructions;
    }

    boolean isConstant(int value) {
        return instructions.get(value).kind == Kind.CONSTANT;
    }

    int constant(double value) {
        return constantBits(Float.floatToRawIntBits((float) value));
    }

    int constantBits(int bits) {
        return append(Kind.CONSTANT, bits);
    }

    int loadInput(int index) {
        return append(Kind.LOAD_INPUT, index);
    }

    int loadParameter(int index) {
        return append(Kind.LOAD_PARAMETER, index);
    }

    int apply(Opcode opcode, int value) {
        return append(new Instruction(Kind.UNARY, opcode, 0, List.of(value)));
    }

    int apply(Opcode opcode, int left, int right) {
        return append(new Instruction(Kind.BINARY, opcode, 0, List.of(toRegister(left), right)));
    }

    int shiftLeft(int value, int bitCount) {
        return append(Kind.SHIFT_LEFT, bitCount, toRegister(value));
    }

    /** {@code left * right + addend}. */
    int multiplyAdd(int left, int right, int addend) {
        if (isConstant(right) && isConstant(addend)) {
            return append(Kind.MULTIPLY_ADD, 0, toRegister(right), toRegister(left), addend);
        }
        return append(Kind.MULTIPLY_ADD, 0, toRegister(left), right, addend);
    }

    int select(int predicate, int left, int right, int ifTrue, int ifFalse) {
        return append(Kind.SELECT, predicate, toRegister(left), right, toRegister(ifTrue), toRegister(ifFalse));
    }

    void output(int index, int value) {
        append(Kind.OUTPUT, index, toRegister(value));
    }

    /** Assigns registers by linear scan. An instruction's result shares one only with an input that it may overwrite. */
    Allocation allocateRegisters() {
        int[] lastUse = new int[instructions.size()];
        for (int i = 0; i < lastUse.length; i++) {
            for (int input : instructions.get(i).inputs) {
                lastUse[input] = i;
            }
        }
        List<Integer> registers = new ArrayList<>();
        BitSet used = new BitSet();
        int registerCount = 0;
        for (int i = 0; i < lastUse.length; i++) {
            Instruction instruction = instructions.get(i);
            int register = used.nextClearBit(0);
            for (int input : instruction.inputs) {
                if (lastUse[input] == i && !isConstant(input)) {
                    used.clear(registers.get(input));
                }
            }
            switch (instruction.kind) {
                case CONSTANT, OUTPUT -> register = -1;
                case MULTIPLY_ADD -> {
                    int first = instruction.inputs.getFirst();
                    register = lastUse[first] == i ? registers.get(first) : register;
                }
                case SELECT -> {}
                default -> register = used.nextClearBit(0);
            }
            registers.add(register);
            if (register >= 0) {
                used.set(register);
                registerCount = Math.max(registerCount, register + 1);
            }
        }
        return new Allocation(registers, registerCount);
    }

    private int toRegister(int value) {
        return isConstant(value) ? apply(Opcode.VMOVUPS, value) : value;
    }

    private int append(Kind kind, int immediate, Integer... inputs) {
        return append(new Instruction(kind, Opcode.VMOVUPS, immediate, List.of(inputs)));
    }

    private int append(Instruction instruction) {
        instructions.add(instruction);
        return instructions.size() - 1;
    }
}
