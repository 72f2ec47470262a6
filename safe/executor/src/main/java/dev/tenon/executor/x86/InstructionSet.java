package dev.tenon.executor.x86;

/** The vector instructions for which code is generated. */
public enum InstructionSet {
    /** AVX2 with FMA. */
    AVX2(8, 16),
    /** AVX-512 F, BW and DQ. */
    AVX512(16, 32),
    /** The same with VNNI, whose 8-bit products cannot saturate. */
    AVX512_VNNI(16, 32);

    private final int laneCount;
    private final int registerCount;

    InstructionSet(int laneCount, int registerCount) {
        this.laneCount = laneCount;
        this.registerCount = registerCount;
    }

    /** The floats in one vector. */
    public int laneCount() {
        return laneCount;
    }

    public int vectorBytes() {
        return laneCount * Float.BYTES;
    }

    public int registerCount() {
        return registerCount;
    }
}
