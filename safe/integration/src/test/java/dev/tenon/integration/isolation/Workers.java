package dev.tenon.integration.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Finds and observes the worker processes that a JVM has started. */
final class Workers {
    static final long MEMORY_LIMIT = 768L << 20;
    static final LoadOptions ISOLATED =
            LoadOptions.defaults().withProcessIsolation(true).withMemoryLimit(MEMORY_LIMIT);

    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    private Workers() {}

    static List<ProcessHandle> findAll(ProcessHandle application) {
        return application
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains("tenon-worker-"))
                .toList();
    }

    /** The worker of this JVM's only isolated model. */
    static ProcessHandle findOnly() {
        List<ProcessHandle> workers = findAll(ProcessHandle.current());
        assertThat(workers).hasSize(1);
        return workers.getFirst();
    }

    static void kill(ProcessHandle worker) {
        worker.destroyForcibly();
        waitUntil("the worker has ended", () -> hasEnded(worker));
    }

    /** An orphan stays a zombie where the init process reaps nothing. */
    static boolean hasEnded(ProcessHandle process) {
        return !process.isAlive() || process.info().command().isEmpty();
    }

    /** The private directories of an application, in its temporary directory and in shared memory. */
    static List<Path> findDirectories(ProcessHandle application, Path temporaryDirectory) {
        return Stream.of(temporaryDirectory, Path.of("/dev/shm"))
                .flatMap(parent -> listDirectory(parent).stream())
                .filter(path -> path.getFileName().toString().startsWith("tenon-worker-" + application.pid() + "-"))
                .toList();
    }

    static List<Path> findOwnDirectories() {
        return findDirectories(ProcessHandle.current(), Path.of(System.getProperty("java.io.tmpdir")));
    }

    static List<Path> listDirectory(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns once the worker has computed for {@code cpuTime} more, which an idle one takes minutes to do. */
    static void waitForCpuTime(ProcessHandle worker, Duration cpuTime) {
        Duration target = getCpuTime(worker).plus(cpuTime);
        waitUntil("the worker is computing", () -> getCpuTime(worker).compareTo(target) > 0);
    }

    private static Duration getCpuTime(ProcessHandle worker) {
        return worker.info().totalCpuDuration().orElseThrow();
    }

    /** The timeout counts polls, so that a pause of this process is no failure. */
    static void waitUntil(String description, BooleanSupplier condition) {
        for (int pollCount = 0; !condition.getAsBoolean(); pollCount++) {
            if (pollCount > TIMEOUT.dividedBy(POLL_INTERVAL)) {
                throw new AssertionError("Timed out waiting until " + description);
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    static AbstractThrowableAssert<?, ?> assertFailsWith(ErrorCode code, ThrowingCallable call) {
        return Assertions.assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        TenonException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
    }
}
