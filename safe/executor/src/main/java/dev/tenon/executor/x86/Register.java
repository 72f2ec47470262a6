package dev.tenon.executor.x86;

/** A 64-bit general-purpose register. */
public enum Register {
    RAX(0),
    RCX(1),
    RDX(2),
    RBX(3),
    RSP(4),
    RBP(5),
    RSI(6),
    RDI(7),
    R8(8),
    R9(9),
    R10(10),
    R11(11),
    R12(12),
    R13(13),
    R14(14),
    R15(15);

    private final int code;

    Register(int code) {
        this.code = code;
    }

    int code() {
        return code;
    }

    /** The memory at this register plus {@code displacement}. */
    public Operand.Address at(int displacement) {
        return new Operand.Address(this, null, displacement);
    }

    /** The memory at this register plus {@code index} plus {@code displacement}. */
    public Operand.Address at(Register index, int displacement) {
        return new Operand.Address(this, index, displacement);
    }
}
