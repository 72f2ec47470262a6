package dev.tenon.executor.x86;

/** A vector instruction, under Intel's mnemonic. Its VEX and EVEX forms have the same prefix, map and opcode. */
public enum Opcode {
    VMOVUPS(0, 1, 0x10),
    VMOVUPS_STORE(0, 1, 0x11),
    VMOVSS_STORE(2, 1, 0x11),
    VBROADCASTSS(1, 2, 0x18),
    VSQRTPS(0, 1, 0x51),
    VANDPS(0, 1, 0x54),
    VORPS(0, 1, 0x56),
    VXORPS(0, 1, 0x57),
    VADDPS(0, 1, 0x58),
    VMULPS(0, 1, 0x59),
    VSUBPS(0, 1, 0x5C),
    VMINPS(0, 1, 0x5D),
    VDIVPS(0, 1, 0x5E),
    VMAXPS(0, 1, 0x5F),
    VCMPPS(0, 1, 0xC2),
    VFMADD132PS(1, 2, 0x98),
    VFMADD213PS(1, 2, 0xA8),
    VFMADD231PS(1, 2, 0xB8),
    VFNMADD231PS(1, 2, 0xBC),
    VCVTDQ2PS(0, 1, 0x5B),
    VCVTPS2DQ(1, 1, 0x5B),
    VPSLLD(1, 1, 0x72),
    VPADDW(1, 1, 0xFD),
    VPADDD(1, 1, 0xFE),
    VPMADDWD(1, 1, 0xF5),
    VPMADDUBSW(1, 2, 0x04),
    VPDPBUSD(1, 2, 0x50),
    VPERMILPS(1, 3, 0x04),
    VPERM2F128(1, 3, 0x06),
    VSHUFF32X4(1, 3, 0x23),
    VBLENDVPS(1, 3, 0x4A),
    VBLENDMPS(1, 2, 0x65),
    VMASKMOVPS(1, 2, 0x2C),
    VMASKMOVPS_STORE(1, 2, 0x2E),
    VPMOVD2M(2, 2, 0x39);

    /** The implied prefix: none, 66 or F3. */
    final int prefix;
    /** The opcode map: 0F, 0F38 or 0F3A. */
    final int map;

    final int code;

    Opcode(int prefix, int map, int code) {
        this.prefix = prefix;
        this.map = map;
        this.code = code;
    }
}
