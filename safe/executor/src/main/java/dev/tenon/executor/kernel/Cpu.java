package dev.tenon.executor.kernel;

import dev.tenon.executor.memory.Mapping;
import dev.tenon.executor.x86.InstructionSet;
import dev.tenon.support.Host;
import java.util.List;

/** The instruction set that this process generates code for. */
public final class Cpu {
    /** The system property that limits the instruction set: {@code AVX2}, {@code AVX512} or {@code AVX512_VNNI}. */
    public static final String LIMIT_PROPERTY = "tenon.executor.maxInstructionSet";

    /** Meaningful only if {@link #isSupported}. */
    public static final InstructionSet INSTRUCTION_SET = detectInstructionSet();

    public static final int LANE_COUNT = INSTRUCTION_SET.laneCount();
    public static final int VECTOR_BYTES = INSTRUCTION_SET.vectorBytes();

    private static final boolean SUPPORTED = Host.cpuFeatures().containsAll(List.of("avx2", "fma")) && canExecute();

    private Cpu() {}

    /** Whether this is Linux on x86-64 with AVX2, and the process may execute code that it generates. */
    public static boolean isSupported() {
        return SUPPORTED;
    }

    /** Whether vector additions have units of their own beside the multipliers, as on AMD's cores since Zen 3. */
    public static boolean hasSeparateAdders() {
        return Host.cpuFeatures().containsAll(List.of("sse4a", "vaes"));
    }

    private static boolean canExecute() {
        try (Mapping page = new Mapping(1)) {
            return page.makeExecutable();
        }
    }

    private static InstructionSet detectInstructionSet() {
        List<String> features = Host.cpuFeatures();
        InstructionSet widest = InstructionSet.AVX2;
        if (features.containsAll(List.of("avx512f", "avx512bw", "avx512dq"))) {
            widest = features.contains("avx512_vnni") ? InstructionSet.AVX512_VNNI : InstructionSet.AVX512;
        }
        InstructionSet limit = InstructionSet.valueOf(System.getProperty(LIMIT_PROPERTY, widest.name()));
        return limit.compareTo(widest) < 0 ? limit : widest;
    }
}
