package dev.tenon.isolation.process;

import dev.tenon.ErrorCode;
import dev.tenon.isolation.protocol.ProcessMemory;
import dev.tenon.scheduler.Timers;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jetbrains.annotations.Nullable;

/**
 * Watches a worker's heartbeat and memory until it ends. Its timeouts count polls and not elapsed time, so a pause of
 * the whole machine or container is no hang.
 */
final class WorkerMonitor {
    private static final long FAST_POLL_MILLIS = 10;
    private static final long SLOW_POLL_MILLIS = 200;
    private static final long START_TIMEOUT_MILLIS = 120_000;

    private final long heartbeatTimeoutMillis = Long.getLong("tenon.worker.heartbeatTimeoutMillis", 10_000);
    private final Process process;
    private final Path socketPath;
    private final long memoryLimit;
    private final BiConsumer<ErrorCode, String> killAction;
    private final CompletableFuture<Boolean> connected = new CompletableFuture<>();

    WorkerMonitor(Process process, Path socketPath, long memoryLimit, BiConsumer<ErrorCode, String> killAction) {
        this.process = process;
        this.socketPath = socketPath;
        this.memoryLimit = memoryLimit;
        this.killAction = killAction;
    }

    /** Returns whether the worker accepts connections; false if it ended first. */
    boolean awaitStart() {
        return connected.join();
    }

    /** Returns when the worker has ended or has been told to. */
    void run() {
        try (SocketChannel socket = connect()) {
            if (socket != null) {
                socket.configureBlocking(false);
                connected.complete(true);
                watch(socket);
            }
        } catch (IOException | InterruptedException e) {
            killAction.accept(ErrorCode.EXECUTION_FAILED, "could not be monitored: " + e);
        } finally {
            connected.complete(false);
        }
    }

    private @Nullable SocketChannel connect() throws InterruptedException {
        String failure = "it opened no socket";
        for (long millis = 0; millis < START_TIMEOUT_MILLIS; millis += FAST_POLL_MILLIS) {
            if (process.waitFor(FAST_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                return null;
            }
            try {
                if (Files.exists(socketPath)) {
                    return SocketChannel.open(UnixDomainSocketAddress.of(socketPath));
                }
            } catch (IOException e) {
                failure = e.toString(); // It is between bind and listen.
            }
        }
        killAction.accept(
                ErrorCode.RUNTIME_UNAVAILABLE, "did not start within " + START_TIMEOUT_MILLIS + " ms: " + failure);
        return null;
    }

    private void watch(SocketChannel socket) throws InterruptedException {
        if (memoryLimit > 0) {
            checkMemory();
        }
        ByteBuffer heartbeats = ByteBuffer.allocate(1024);
        long silentMillis = 0;
        while (!process.waitFor(SLOW_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
            silentMillis = hasHeartbeat(socket, heartbeats) ? 0 : silentMillis + SLOW_POLL_MILLIS;
            if (silentMillis > heartbeatTimeoutMillis) {
                killAction.accept(
                        ErrorCode.EXECUTION_FAILED,
                        "hung: it sent no heartbeat for " + heartbeatTimeoutMillis + " ms, and was killed");
                return;
            }
        }
    }

    /**
     * Repeats on the scheduler's timer thread. The scheduler would count another thread that wakes this often as
     * competing for a core, and give calls fewer threads.
     */
    private void checkMemory() {
        if (!process.isAlive()) {
            return;
        }
        if (ProcessMemory.read(process.pid()).usedBytes() > memoryLimit) {
            killAction.accept(ErrorCode.RESOURCE_EXHAUSTED, "exceeded its memory limit of " + memoryLimit + " bytes");
        } else {
            var _ = Timers.schedule(TimeUnit.MILLISECONDS.toNanos(FAST_POLL_MILLIS), this::checkMemory);
        }
    }

    private static boolean hasHeartbeat(SocketChannel socket, ByteBuffer heartbeats) {
        try {
            return socket.read(heartbeats.clear()) > 0;
        } catch (IOException _) {
            return false; // It is exiting.
        }
    }
}
