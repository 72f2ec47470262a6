package dev.tenon.executor.kernel;

import static dev.tenon.executor.kernel.KernelArguments.locate;
import static dev.tenon.executor.x86.Register.RAX;

import dev.tenon.executor.kernel.RowKernel.Output;
import dev.tenon.executor.kernel.RowKernel.Reduction;
import dev.tenon.executor.kernel.VectorProgram.Instruction;
import dev.tenon.executor.x86.Assembler;
import dev.tenon.executor.x86.Assembler.Condition;
import dev.tenon.executor.x86.Opcode;
import dev.tenon.executor.x86.Operand;
import dev.tenon.executor.x86.Operand.Address;
import dev.tenon.executor.x86.Register;
import dev.tenon.executor.x86.VectorAssembler;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Generates a {@link RowKernel}. RAX is the byte offset in the row. The main loop interleaves several copies of the
 * program, each with its own registers, to hide the latency of long dependency chains.
 */
final class RowKernelGenerator {
    private static final int MAX_UNROLL_COUNT = 4;
    private static final List<Register> POINTERS =
            List.copyOf(EnumSet.complementOf(EnumSet.of(RAX, Register.RSP, Register.RDI)));

    private final RowKernel.Specification specification;
    private final VectorProgram program = new VectorProgram();
    private final VectorProgram.Allocation allocation;
    /** The indices of the outputs that are reduced. */
    private final List<Integer> reduced;

    private final int registersPerCopy;
    private final int unrollCount;
    private final int temporary;

    RowKernelGenerator(RowKernel.Specification specification) {
        this.specification = specification;
        List<Output> outputs = specification.outputs();
        ExpressionLowering lowering = new ExpressionLowering(program, outputs.size() > 1);
        for (int i = 0; i < outputs.size(); i++) {
            program.output(i, lowering.lower(outputs.get(i).expression()));
        }
        allocation = program.allocateRegisters();
        reduced = IntStream.range(0, outputs.size())
                .filter(i -> outputs.get(i).reduction() != Reduction.NONE)
                .boxed()
                .toList();
        registersPerCopy = allocation.registerCount() + reduced.size();
        // The last register holds the mask, and reductions need a temporary one.
        temporary = Cpu.INSTRUCTION_SET.registerCount() - 2;
        unrollCount = Math.min(MAX_UNROLL_COUNT, (temporary + (reduced.isEmpty() ? 1 : 0)) / registersPerCopy);
        if (unrollCount == 0 || specification.inputCount() + outputs.size() > RowKernel.MAX_OPERANDS) {
            throw new IllegalArgumentException("too few registers for " + specification);
        }
    }

    int unrollCount() {
        return unrollCount;
    }

    void generate(Assembler assembler) {
        VectorAssembler vectors = new VectorAssembler(assembler, Cpu.INSTRUCTION_SET);
        int operandCount = specification.inputCount() + specification.outputs().size();
        assembler.load(RAX, locate(KernelArguments.MASK));
        vectors.loadMask(RAX.at(0));
        for (int i = 0; i < operandCount; i++) {
            assembler.load(POINTERS.get(i), locate(RowKernel.OPERANDS + 2 * i));
        }
        assembler.countDown(locate(RowKernel.ROW_COUNT), () -> {
            assembler.clear(RAX);
            reduced.forEach(output -> startReduction(vectors, output));
            if (unrollCount > 1) {
                emitLoop(assembler, vectors, RowKernel.UNROLLED_END, unrollCount);
            }
            emitLoop(assembler, vectors, RowKernel.VECTORS_END, 1);
            assembler.compare(RAX, locate(RowKernel.ROW_END));
            assembler.skipIf(Condition.GREATER_OR_EQUAL, () -> emitProgram(vectors, 1, true));
            reduced.forEach(output -> finishReduction(vectors, output));
            for (int i = 0; i < operandCount; i++) {
                assembler.add(POINTERS.get(i), locate(RowKernel.OPERANDS + 2 * i + 1));
            }
        });
    }

    private void emitLoop(Assembler assembler, VectorAssembler vectors, int endSlot, int copyCount) {
        assembler.compare(RAX, locate(endSlot));
        assembler.skipIf(
                Condition.GREATER_OR_EQUAL,
                () -> assembler.repeatWhile(Condition.LESS, () -> {
                    emitProgram(vectors, copyCount, false);
                    assembler.add(RAX, copyCount * Cpu.VECTOR_BYTES);
                    assembler.compare(RAX, locate(endSlot));
                }));
    }

    private void emitProgram(VectorAssembler vectors, int copyCount, boolean masked) {
        for (int value = 0; value < program.instructions().size(); value++) {
            for (int copy = 0; copy < copyCount; copy++) {
                emitInstruction(vectors, value, copy, masked);
            }
        }
    }

    private void emitInstruction(VectorAssembler vectors, int value, int copy, boolean masked) {
        Instruction instruction = program.instructions().get(value);
        List<Integer> inputs = instruction.inputs();
        int target = getRegister(value, copy);
        int first = inputs.isEmpty() ? -1 : getRegister(inputs.getFirst(), copy);
        int immediate = instruction.immediate();
        switch (instruction.kind()) {
            case CONSTANT -> {}
            case LOAD_INPUT -> emitLoad(vectors, target, immediate, copy, masked);
            case LOAD_PARAMETER -> vectors.broadcast(target, locate(KernelArguments.PARAMETERS + immediate));
            case UNARY -> vectors.applyUnary(instruction.opcode(), target, getOperand(inputs.getFirst(), copy));
            case BINARY -> vectors.apply(instruction.opcode(), target, first, getOperand(inputs.get(1), copy));
            case SHIFT_LEFT -> vectors.shiftLeft(target, first, immediate);
            case MULTIPLY_ADD -> {
                if (target != first) {
                    vectors.load(target, new Operand.Direct(first));
                }
                boolean constantFactor = program.isConstant(inputs.get(1));
                vectors.apply(
                        constantFactor ? Opcode.VFMADD132PS : Opcode.VFMADD213PS,
                        target,
                        getRegister(inputs.get(constantFactor ? 2 : 1), copy),
                        getOperand(inputs.get(constantFactor ? 1 : 2), copy));
            }
            case SELECT ->
                vectors.select(
                        target,
                        target,
                        immediate,
                        first,
                        getOperand(inputs.get(1), copy),
                        getRegister(inputs.get(2), copy),
                        getRegister(inputs.get(3), copy));
            case OUTPUT -> emitOutput(vectors, immediate, first, copy, masked);
        }
    }

    private void emitLoad(VectorAssembler vectors, int target, int input, int copy, boolean masked) {
        if (((specification.broadcastMask() >> input) & 1) != 0) {
            vectors.broadcast(target, POINTERS.get(input).at(0));
        } else if (masked) {
            vectors.loadMasked(target, locateElement(input, copy));
        } else {
            vectors.load(target, locateElement(input, copy));
        }
    }

    private void emitOutput(VectorAssembler vectors, int output, int source, int copy, boolean masked) {
        if (reduced.contains(output)) {
            int accumulator = getAccumulator(output, copy);
            vectors.apply(getOpcode(output), masked ? temporary : accumulator, accumulator, source);
            if (masked) {
                vectors.moveMasked(accumulator, temporary);
            }
        } else if (masked) {
            vectors.storeMasked(locateElement(specification.inputCount() + output, copy), source);
        } else {
            vectors.store(locateElement(specification.inputCount() + output, copy), source);
        }
    }

    private void startReduction(VectorAssembler vectors, int output) {
        float identity = getOpcode(output) == Opcode.VADDPS ? 0 : Float.NEGATIVE_INFINITY;
        for (int copy = 0; copy < unrollCount; copy++) {
            vectors.load(getAccumulator(output, copy), Operand.Constant.of(identity));
        }
    }

    private void finishReduction(VectorAssembler vectors, int output) {
        int total = getAccumulator(output, 0);
        for (int copy = 1; copy < unrollCount; copy++) {
            vectors.apply(getOpcode(output), total, total, getAccumulator(output, copy));
        }
        vectors.reduce(getOpcode(output), total, temporary);
        vectors.storeFirstLane(POINTERS.get(specification.inputCount() + output).at(0), total);
    }

    private Opcode getOpcode(int output) {
        return specification.outputs().get(output).reduction() == Reduction.SUM ? Opcode.VADDPS : Opcode.VMAXPS;
    }

    private int getAccumulator(int output, int copy) {
        return copy * registersPerCopy + allocation.registerCount() + reduced.indexOf(output);
    }

    private int getRegister(int value, int copy) {
        return copy * registersPerCopy + allocation.registers().get(value);
    }

    private Operand getOperand(int value, int copy) {
        return program.isConstant(value)
                ? new Operand.Constant(program.instructions().get(value).immediate())
                : new Operand.Direct(getRegister(value, copy));
    }

    private static Address locateElement(int operand, int copy) {
        return POINTERS.get(operand).at(RAX, copy * Cpu.VECTOR_BYTES);
    }
}
