package dev.tenon.executor.x86;

import dev.tenon.executor.x86.Operand.Address;
import dev.tenon.executor.x86.Operand.Constant;
import dev.tenon.executor.x86.Operand.Direct;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Encodes one function, and the pool of constants that precedes it. Used by one thread. */
public final class Assembler {
    /** For an instruction without an immediate byte. */
    static final int NO_IMMEDIATE = -1;

    private static final int POOL_ENTRY_BYTES = 64;
    private static final int MAX_CODE_BYTES = 1 << 17;

    private final ByteBuffer code = ByteBuffer.allocate(MAX_CODE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final List<Constant> pool = new ArrayList<>();

    /** The condition of a jump, after a signed comparison or a decrement. */
    public enum Condition {
        ZERO(0x84),
        NOT_ZERO(0x85),
        LESS(0x8C),
        GREATER_OR_EQUAL(0x8D);

        private final int code;

        Condition(int code) {
            this.code = code;
        }
    }

    /** The pool and then the code, which starts at {@link #entryOffset}. It runs at any 64-byte aligned address. */
    public byte[] toBytes() {
        ByteBuffer image = ByteBuffer.allocate(entryOffset() + code.position()).order(ByteOrder.LITTLE_ENDIAN);
        for (Constant constant : pool.reversed()) {
            for (int i = 0; i < POOL_ENTRY_BYTES / Integer.BYTES; i++) {
                image.putInt(constant.bits());
            }
        }
        return image.put(code.slice(0, code.position())).array();
    }

    public int entryOffset() {
        return pool.size() * POOL_ENTRY_BYTES;
    }

    /** Emits {@code body}, which repeats while {@code condition} holds for the flags that it leaves. */
    public void repeatWhile(Condition condition, Runnable body) {
        int start = code.position();
        body.run();
        emit(0x0F, condition.code);
        code.putInt(start - (code.position() + Integer.BYTES));
    }

    /** Emits {@code body}, which is skipped if {@code condition} holds. */
    public void skipIf(Condition condition, Runnable body) {
        emit(0x0F, condition.code);
        int start = code.putInt(0).position();
        body.run();
        code.putInt(start - Integer.BYTES, code.position() - start);
    }

    /** Emits a loop that runs {@code body} as often as the positive number at {@code count} says. */
    public void repeat(Register counter, Address count, Runnable body) {
        load(counter, count);
        repeatWhile(Condition.NOT_ZERO, () -> {
            body.run();
            add(counter, -1);
        });
    }

    /** Emits a loop that runs {@code body} and decrements the positive number at {@code counter} until that is 0. */
    public void countDown(Address counter, Runnable body) {
        repeatWhile(Condition.NOT_ZERO, () -> {
            body.run();
            add(counter, -1);
        });
    }

    public void load(Register target, Address source) {
        emitInteger(true, target.code(), source, 0x8B);
    }

    /** Loads 1, 2, 4 or 8 bytes, and clears the rest of {@code target}. */
    public void load(Register target, Address source, int byteCount) {
        if (byteCount < Integer.BYTES) {
            emitInteger(false, target.code(), source, 0x0F, byteCount == 1 ? 0xB6 : 0xB7);
        } else {
            emitInteger(byteCount == Long.BYTES, target.code(), source, 0x8B);
        }
    }

    /** Stores the lowest 1, 2, 4 or 8 bytes of {@code source}. */
    public void store(Address target, Register source, int byteCount) {
        if (byteCount == Short.BYTES) {
            emit(0x66);
        }
        emitInteger(byteCount == Long.BYTES, source.code(), target, byteCount == 1 ? 0x88 : 0x89);
    }

    public void loadAddress(Register target, Address source) {
        emitInteger(true, target.code(), source, 0x8D);
    }

    public void clear(Register target) {
        emitInteger(false, target.code(), new Direct(target.code()), 0x33);
    }

    public void add(Register target, Address source) {
        emitInteger(true, target.code(), source, 0x03);
    }

    public void add(Address target, Register source) {
        emitInteger(true, source.code(), target, 0x01);
    }

    public void add(Register target, int value) {
        emitWithImmediate(0, new Direct(target.code()), value);
    }

    public void add(Address target, int value) {
        emitWithImmediate(0, target, value);
    }

    public void compare(Register left, Address right) {
        emitInteger(true, left.code(), right, 0x3B);
    }

    public void compare(Address left, int right) {
        emitWithImmediate(7, left, right);
    }

    public void push(Register source) {
        emit(0x40 | (source.code() >> 3), 0x50 | (source.code() & 7));
    }

    public void pop(Register target) {
        emit(0x40 | (target.code() >> 3), 0x58 | (target.code() & 7));
    }

    /** Prefetches a cache line into the second-level cache. An invalid address does not fault. */
    public void prefetch(Address address) {
        emitInteger(false, 2, address, 0x0F, 0x18);
    }

    public void loadMxcsr(Address source) {
        emitInteger(false, 2, source, 0x0F, 0xAE);
    }

    public void storeMxcsr(Address target) {
        emitInteger(false, 3, target, 0x0F, 0xAE);
    }

    /** Emits {@code vzeroupper} and {@code ret}. */
    public void returnToCaller() {
        emit(0xC5, 0xF8, 0x77, 0xC3);
    }

    /** Emits the three-byte VEX form, on 256 bits unless the instruction is scalar. */
    void emitVex(Opcode opcode, int register, int source, Operand operand, int immediate) {
        int extensions = ((register >> 3) << 2) | getExtensionBits(operand);
        int length = opcode == Opcode.VMOVSS_STORE ? 0 : 4;
        emit(0xC4, ((~extensions & 7) << 5) | opcode.map, ((~source & 15) << 3) | length | opcode.prefix, opcode.code);
        emitOperands(register, operand, 1, immediate);
    }

    /**
     * Emits the EVEX form, on 512 bits unless the instruction is scalar.
     *
     * @param masking the number of the mask register, plus 0x80 to zero the other lanes
     */
    void emitEvex(Opcode opcode, int register, int source, Operand operand, int immediate, int masking) {
        int extensions = (((register >> 3) & 1) << 2) | getExtensionBits(operand);
        boolean scalar = opcode == Opcode.VMOVSS_STORE;
        emit(
                0x62,
                ((~extensions & 7) << 5) | (~register & 16) | opcode.map,
                ((~source & 15) << 3) | 4 | opcode.prefix,
                masking | (scalar ? 0 : 0x40) | ((~source & 16) >> 1),
                opcode.code);
        emitOperands(register, operand, scalar || opcode == Opcode.VBROADCASTSS ? Float.BYTES : 64, immediate);
    }

    private void emitWithImmediate(int extension, Operand target, int value) {
        if (value == (byte) value) {
            emitInteger(true, extension, target, 0x83);
            emit(value);
        } else {
            emitInteger(true, extension, target, 0x81);
            code.putInt(value);
        }
    }

    private void emitInteger(boolean wide, int register, Operand operand, int... opcode) {
        emit(0x40 | (wide ? 8 : 0) | ((register >> 3) << 2) | getExtensionBits(operand));
        emit(opcode);
        emitOperands(register, operand, 1, NO_IMMEDIATE);
    }

    /** The X and B bits of a prefix. */
    private static int getExtensionBits(Operand operand) {
        return switch (operand) {
            case Direct(int number) -> number >> 3;
            case Address(Register base, Register index, int _) ->
                (index == null ? 0 : (index.code() >> 3) << 1) | (base.code() >> 3);
            case Constant _ -> 0;
        };
    }

    /** Emits ModRM and what follows it. EVEX multiplies an 8-bit displacement by {@code scale}. */
    private void emitOperands(int register, Operand operand, int scale, int immediate) {
        int field = (register & 7) << 3;
        switch (operand) {
            case Direct(int number) -> emit(0xC0 | field | (number & 7));
            case Address address -> emitAddress(field, address, scale);
            case Constant constant -> {
                if (!pool.contains(constant)) {
                    pool.add(constant);
                }
                emit(field | 5);
                int end = code.position() + Integer.BYTES + (immediate == NO_IMMEDIATE ? 0 : 1);
                code.putInt(-(pool.indexOf(constant) + 1) * POOL_ENTRY_BYTES - end);
            }
        }
        if (immediate != NO_IMMEDIATE) {
            emit(immediate);
        }
    }

    private void emitAddress(int field, Address address, int scale) {
        int base = address.base().code() & 7;
        int scaled = address.displacement() / scale;
        boolean compact = address.displacement() % scale == 0 && scaled == (byte) scaled;
        int mode = compact ? 0x40 : 0x80;
        Register index = address.index();
        if (index == null && base != 4) {
            emit(mode | field | base);
        } else {
            emit(mode | field | 4, ((index == null ? 4 : index.code() & 7) << 3) | base);
        }
        if (compact) {
            emit(scaled);
        } else {
            code.putInt(address.displacement());
        }
    }

    private void emit(int... bytes) {
        for (int value : bytes) {
            code.put((byte) value);
        }
    }
}
