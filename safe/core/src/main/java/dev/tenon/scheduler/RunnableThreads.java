package dev.tenon.scheduler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tenon.support.Host;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.Objects;

/**
 * Reads from Linux's {@code /proc} how many threads compete for this process's cores. Thread-safe.
 *
 * <p>The kernel's own count covers the whole host. Under a quota or an affinity mask, the threads of this cgroup that
 * are on the allowed CPUs are counted too, which is slower.
 */
final class RunnableThreads {
    /** Scanning may take this fraction of one core. */
    private static final int SCAN_INTERVAL_MULTIPLIER = 100;

    /** In a thread's {@code stat}, counted from the field after its name. */
    private static final int PROCESSOR_FIELD_INDEX = 36;

    private static final int MAX_LOAD_BYTES = 64;

    private static final int ONLINE_COUNT =
            parseCpuList(read("/sys/devices/system/cpu/online")).cardinality();
    private static final BitSet ALLOWED_CPUS = parseCpuList(read("/proc/self/status")
            .lines()
            .filter(line -> line.startsWith("Cpus_allowed_list:"))
            .map(line -> line.substring(line.indexOf(':') + 1))
            .findFirst()
            .orElse(""));
    private static final boolean IS_AVAILABLE =
            ONLINE_COUNT > 0 && read("/proc/loadavg").contains("/");

    /** Written by the timer alone. */
    private static volatile int cgroupCount;

    private static int lastScanCount;
    private static long nextScanTime = System.nanoTime();

    private RunnableThreads() {}

    static boolean isAvailable() {
        return IS_AVAILABLE;
    }

    /**
     * The cores less the runnable threads, not counting the current thread and {@code ownCount} others.
     *
     * @param mayScan true on the timer thread
     */
    static int countFreeCores(int ownCount, boolean mayScan) {
        String load = read("/proc/loadavg", MAX_LOAD_BYTES);
        int slash = load.indexOf('/');
        int hostCount = slash < 0 ? 0 : Integer.parseInt(load, load.lastIndexOf(' ', slash) + 1, slash, 10);
        int otherCount = Math.max(0, hostCount - 1 - ownCount);
        if (Host.CORES >= ONLINE_COUNT) {
            return ONLINE_COUNT - otherCount;
        }
        long start = System.nanoTime();
        if (mayScan && otherCount > 0 && start - nextScanTime >= 0) {
            int scanCount = Math.max(0, scanCgroup() - 1 - ownCount);
            cgroupCount = Math.min(scanCount, lastScanCount);
            lastScanCount = scanCount;
            nextScanTime = start + SCAN_INTERVAL_MULTIPLIER * (System.nanoTime() - start);
        }
        int freeCount = Host.CORES - Math.min(cgroupCount, otherCount);
        return ALLOWED_CPUS.cardinality() < ONLINE_COUNT ? freeCount : Math.min(freeCount, ONLINE_COUNT - otherCount);
    }

    private static int scanCgroup() {
        String ownCgroup = read("/proc/self/cgroup");
        int count = 0;
        for (String process : listDirectory("/proc")) {
            if (Character.isDigit(process.charAt(0))
                    && read("/proc/" + process + "/cgroup").equals(ownCgroup)) {
                for (String thread : listDirectory("/proc/" + process + "/task")) {
                    count += isRunnableHere(read("/proc/" + process + "/task/" + thread + "/stat")) ? 1 : 0;
                }
            }
        }
        return count;
    }

    private static boolean isRunnableHere(String stat) {
        int stateIndex = stat.lastIndexOf(')') + 2;
        if (!stat.startsWith("R", stateIndex)) {
            return false;
        }
        String[] fields = stat.substring(stateIndex).split(" ", -1);
        return fields.length > PROCESSOR_FIELD_INDEX
                && ALLOWED_CPUS.get(Integer.parseInt(fields[PROCESSOR_FIELD_INDEX]));
    }

    /** Parses a list such as {@code 0-3,8}. */
    static BitSet parseCpuList(String list) {
        BitSet cpus = new BitSet();
        for (String range : list.strip().split(",", -1)) {
            if (!range.isEmpty()) {
                String[] ends = range.split("-", -1);
                cpus.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
            }
        }
        return cpus;
    }

    private static String[] listDirectory(String path) {
        return Objects.requireNonNullElse(new File(path).list(), new String[0]);
    }

    private static String read(String path) {
        return read(path, Integer.MAX_VALUE);
    }

    /** Empty if the file doesn't exist, as when its thread has ended. A stream, because an interrupt closes a channel. */
    private static String read(String path, int maxByteCount) {
        try (InputStream stream = new FileInputStream(path)) {
            return new String(stream.readNBytes(maxByteCount), ISO_8859_1);
        } catch (IOException _) {
            return "";
        }
    }
}
