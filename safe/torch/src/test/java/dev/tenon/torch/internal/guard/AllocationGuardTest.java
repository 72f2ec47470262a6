package dev.tenon.torch.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.torch.internal.boxed.Handle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class AllocationGuardTest {
    @TempDir
    Path root;

    /** Linux itself would grant the allocation, which is never filled here. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void aTensorLargerThanTheAvailableMemoryIsRefused() {
        AllocationGuard.install();
        long available = AllocationGuard.getAvailableBytes(Path.of("/proc"), Path.of("/sys/fs/cgroup"));
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> Handle.allocate(available + available / 2).close())
                .withMessageContaining("exceeds the memory that is available")
                .matches(e -> e.code() == ErrorCode.RESOURCE_EXHAUSTED);
        try (Handle tensor = Handle.allocate(1 << 27)) {
            assertThat(tensor.size()).isEqualTo(1 << 27);
        }
    }

    @Test
    void theTightestLimitCounts() throws IOException {
        assertThat(getAvailableBytes()).isEqualTo(Long.MAX_VALUE);
        write("proc/meminfo", "MemTotal:       900 kB\nMemAvailable:   500 kB\nSwapFree:       100 kB\n");
        assertThat(getAvailableBytes()).isEqualTo(600 * 1024);

        write("proc/self/cgroup", "0::/pod/container\n");
        write("cgroup/pod/container/memory.max", "max\n");
        write("cgroup/pod/memory.max", "9000\n");
        write("cgroup/pod/memory.stat", "anon 2000\nfile 5000\n");
        assertThat(getAvailableBytes()).isEqualTo(7000);

        write("proc/self/cgroup", "4:memory:/not/mounted\n3:cpuset:/\n");
        write("cgroup/memory/memory.limit_in_bytes", "4000\n");
        write("cgroup/memory/memory.stat", "rss 1\ntotal_rss 1000\n");
        assertThat(getAvailableBytes()).isEqualTo(3000);
    }

    private long getAvailableBytes() {
        return AllocationGuard.getAvailableBytes(root.resolve("proc"), root.resolve("cgroup"));
    }

    private void write(String name, String content) throws IOException {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, content);
    }
}
