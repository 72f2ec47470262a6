package dev.tenon.torch.internal.guard;

import dev.tenon.raw.torch.Extensions;
import dev.tenon.torch.internal.boxed.TorchRuntime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Refuses a large tensor for which there is no memory, such as one whose size came from a request. Linux grants such an
 * allocation, and kills the process when it is filled. Other systems have no such files, and get no check.
 */
public final class AllocationGuard {
    private static final Path CGROUPS = Path.of("/sys/fs/cgroup");
    private static boolean installed;

    private AllocationGuard() {}

    public static synchronized void install() {
        if (!installed) {
            TorchRuntime.start();
            Extensions.setAllocationCheck(byteCount -> byteCount <= getAvailableBytes(Path.of("/proc"), CGROUPS));
            installed = true;
        }
    }

    /** The least of what the machine and each enclosing control group have left. Page cache counts as available. */
    static long getAvailableBytes(Path proc, Path cgroups) {
        Map<String, Long> machine = readCounters(proc.resolve("meminfo"));
        long available = machine.containsKey("MemAvailable")
                ? 1024 * (machine.get("MemAvailable") + machine.getOrDefault("SwapFree", 0L))
                : Long.MAX_VALUE;
        for (String line : readLines(proc.resolve("self/cgroup"))) {
            String[] fields = line.split(":", 3);
            boolean version1 = fields[1].equals("memory");
            if (version1 || fields[1].isEmpty()) {
                Path root = version1 ? cgroups.resolve("memory") : cgroups;
                for (Path group = root.resolve(fields[2].substring(1));
                        group != null && group.startsWith(root);
                        group = group.getParent()) {
                    available = Math.min(available, getGroupHeadroom(group, version1));
                }
            }
        }
        return available;
    }

    private static long getGroupHeadroom(Path group, boolean version1) {
        List<String> limit = readLines(group.resolve(version1 ? "memory.limit_in_bytes" : "memory.max"));
        if (limit.isEmpty() || limit.getFirst().equals("max")) {
            return Long.MAX_VALUE;
        }
        return Long.parseLong(limit.getFirst())
                - readCounters(group.resolve("memory.stat")).getOrDefault(version1 ? "total_rss" : "anon", 0L);
    }

    private static Map<String, Long> readCounters(Path file) {
        return readLines(file).stream()
                .map(line -> line.split(":? +", -1))
                .filter(fields -> fields.length > 1 && fields[1].matches("\\d{1,18}"))
                .collect(Collectors.toMap(fields -> fields[0], fields -> Long.valueOf(fields[1]), Math::max));
    }

    /** Empty for a file that this system lacks. */
    private static List<String> readLines(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException _) {
            return List.of();
        }
    }
}
