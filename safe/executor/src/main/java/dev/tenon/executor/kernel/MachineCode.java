package dev.tenon.executor.kernel;

import dev.tenon.executor.memory.Mapping;
import dev.tenon.executor.memory.Memory;
import dev.tenon.executor.x86.Assembler;
import dev.tenon.executor.x86.Assembler.Condition;
import dev.tenon.executor.x86.Operand.Address;
import dev.tenon.executor.x86.Register;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.function.Consumer;

/**
 * A generated function {@code void f(int64_t* slots)}, which stays mapped until the process ends. Thread-safe.
 *
 * <p>A call delays the JVM's safepoints, so callers divide their work into calls of about a millisecond at most.
 */
final class MachineCode {
    @SuppressWarnings("restricted")
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.ofVoid(ValueLayout.ADDRESS), Linker.Option.critical(true));

    private static final List<Register> CALLEE_SAVED =
            List.of(Register.RBX, Register.RBP, Register.R12, Register.R13, Register.R14, Register.R15);

    private final MemorySegment entry;

    /** Installs the code of {@code body}, which may change every register but RDI and RSP. */
    MachineCode(Consumer<Assembler> body) {
        Assembler assembler = new Assembler();
        Address mode = KernelArguments.locate(KernelArguments.MXCSR);
        // In the red zone, below the stack pointer.
        Address savedMode = Register.RSP.at(-Long.BYTES);
        CALLEE_SAVED.forEach(assembler::push);
        assembler.compare(mode, 0);
        assembler.skipIf(Condition.ZERO, () -> {
            assembler.storeMxcsr(savedMode);
            assembler.loadMxcsr(mode);
        });
        body.accept(assembler);
        assembler.compare(mode, 0);
        assembler.skipIf(Condition.ZERO, () -> assembler.loadMxcsr(savedMode));
        CALLEE_SAVED.reversed().forEach(assembler::pop);
        assembler.returnToCaller();

        byte[] image = assembler.toBytes();
        Mapping pages = new Mapping(image.length);
        Memory.write(image, pages.address());
        if (!pages.makeExecutable()) {
            pages.close();
            throw new OutOfMemoryError("cannot make " + image.length + " bytes of generated code executable");
        }
        entry = MemorySegment.ofAddress(pages.address() + assembler.entryOffset());
    }

    void call(KernelArguments arguments) {
        try {
            CALL.invokeExact(entry, arguments.segment);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("a kernel call threw a checked exception", e);
        }
    }
}
