package dev.tenon.isolation.worker;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.isolation.protocol.ProcessMemory;
import dev.tenon.support.Host;
import dev.tenon.support.Lifetime;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a worker asks of the operating system. None of it is essential, so a refusal is only logged. */
final class ProcessSettings {
    /** The same on Linux and macOS. */
    private static final int RLIMIT_DATA = 2;

    private static final int RLIMIT_CORE = 4;

    /** Thread stacks and scratch buffers take address space that they never touch. */
    private static final long UNTOUCHED_BYTES = (256L + 64L * Host.CORES) << 20;

    private ProcessSettings() {}

    static void apply() {
        // Ctrl-C or a kill of the application's process group must leave the worker alive to delete its files.
        callFunction("setpgid", JAVA_INT, 0, 0);
        setLimit(RLIMIT_CORE, 0);
        try {
            Files.writeString(Path.of("/proc/self/oom_score_adj"), "1000"); // The OOM killer takes the worker first.
        } catch (IOException e) {
            Lifetime.logger().log(Level.DEBUG, "oom_score_adj was not set", e);
        }
    }

    /**
     * Makes an allocation far beyond {@code memoryLimit} fail at once, which costs no restart and no state. The exact
     * limit is on resident memory, and the application enforces it.
     */
    static void limitAllocations(long memoryLimit) {
        long limit = ProcessMemory.read(ProcessHandle.current().pid()).dataBytes() + UNTOUCHED_BYTES + memoryLimit;
        if (limit > 0) {
            setLimit(RLIMIT_DATA, limit);
        }
    }

    private static void setLimit(int resource, long limit) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment softAndHardLimit = arena.allocateFrom(JAVA_LONG, limit, limit);
            callFunction("setrlimit", ADDRESS, resource, softAndHardLimit);
        }
    }

    /** Calls a C function of an {@code int} and a second parameter that returns 0 on success. */
    @SuppressWarnings("restricted") // a worker is started with --enable-native-access
    private static void callFunction(String name, MemoryLayout secondType, int first, Object second) {
        try {
            Linker linker = Linker.nativeLinker();
            int status = (int) linker.downcallHandle(
                            linker.defaultLookup().findOrThrow(name),
                            FunctionDescriptor.of(JAVA_INT, JAVA_INT, secondType))
                    .invoke(first, second);
            if (status != 0) {
                Lifetime.logger().log(Level.DEBUG, name + " returned " + status);
            }
        } catch (Throwable e) {
            Lifetime.logger().log(Level.DEBUG, name + " is not available", e);
        }
    }
}
