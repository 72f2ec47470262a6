package dev.tenon.support;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What this machine offers a model. */
public final class Host {
    public static final int CORES = Runtime.getRuntime().availableProcessors();

    private Host() {}

    /** Whether the CPU multiplies in bfloat16; emulating that is slower than float32. */
    public static boolean hasBfloat16() {
        return Cpu.FEATURES.contains("avx512_bf16") || Cpu.FEATURES.contains("amx_bf16");
    }

    public static boolean hasAvx2() {
        return Cpu.FEATURES.contains("avx2");
    }

    /** Whether a vector holds 16 floats, in the parts of AVX-512 that oneDNN needs. */
    public static boolean hasAvx512() {
        return Cpu.FEATURES.contains("avx512bw");
    }

    /** The CPU's features, as Linux names them; none on other systems. */
    public static List<String> cpuFeatures() {
        return Cpu.FEATURES;
    }

    /** Read when it is first needed. */
    private static final class Cpu {
        static final List<String> FEATURES = read();

        private static List<String> read() {
            // Under qemu-user, the file may describe the host, whose instructions this process can't execute.
            String key = System.getProperty("os.arch").equals("amd64") ? "flags" : "Features";
            try (BufferedReader lines = Files.newBufferedReader(Path.of("/proc/cpuinfo"))) {
                String line = lines.readLine();
                while (line != null && !line.startsWith(key)) {
                    line = lines.readLine();
                }
                return line == null
                        ? List.of()
                        : List.of(line.substring(line.indexOf(':') + 1).strip().split(" "));
            } catch (IOException e) {
                return List.of();
            }
        }
    }
}
