package dev.tenon.isolation.worker;

import dev.tenon.isolation.protocol.Connection;
import dev.tenon.isolation.protocol.WorkerFiles;
import dev.tenon.support.Daemons;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The main class of a worker process, which hosts one model. A byte on its standard input means that a call was
 * cancelled. The end of that input means that the application has ended, however abruptly.
 */
public final class WorkerMain {
    private static final long HEARTBEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final WorkerFiles files;
    private final HostedModel model;
    private final Set<RequestHandler> handlers = ConcurrentHashMap.newKeySet();
    private final ThreadFactory threads = Daemons.named("tenon-isolated-");

    private WorkerMain(WorkerFiles files, long memoryLimit) {
        this.files = files;
        this.model = new HostedModel(memoryLimit);
    }

    /** Takes the data directory, the memory directory and the memory limit. */
    public static void main(String[] arguments) {
        WorkerFiles files = new WorkerFiles(Path.of(arguments[0]), Path.of(arguments[1]));
        WorkerMain worker = new WorkerMain(files, Long.parseLong(arguments[2]));
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> halt(failure));
        worker.threads.newThread(worker::readStandardInput).start();
        ProcessSettings.apply();
        try {
            worker.acceptConnections();
        } catch (IOException e) {
            halt(e);
        }
    }

    /** The application reports the output as the cause. */
    private static void halt(Throwable failure) {
        try {
            System.err.println(failure);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private void readStandardInput() {
        try {
            while (System.in.read() >= 0) {
                handlers.forEach(RequestHandler::checkCancellation);
            }
        } catch (IOException e) {
            System.err.println(e);
        }
        files.deleteAll();
        Runtime.getRuntime().halt(0);
    }

    private void acceptConnections() throws IOException {
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(files.getSocket()));
            SocketChannel heartbeatSocket = server.accept();
            threads.newThread(() -> sendHeartbeats(heartbeatSocket)).start();
            while (true) {
                startHandler(server.accept());
            }
        }
    }

    /** A connection that fails here was abandoned by the application, which may have ended. */
    private void startHandler(SocketChannel socket) throws IOException {
        try {
            Path memoryFile = files.getMemoryFiles().stream()
                    .filter(Files::exists)
                    .findFirst()
                    .orElse(files.getMemoryFiles().getFirst());
            RequestHandler handler = new RequestHandler(new Connection(socket, memoryFile), model);
            handlers.add(handler);
            threads.newThread(() -> {
                        handler.serve();
                        handlers.remove(handler);
                    })
                    .start();
        } catch (IOException _) {
            socket.close();
        }
    }

    private static void sendHeartbeats(SocketChannel socket) {
        try (socket) {
            ByteBuffer heartbeat = ByteBuffer.allocateDirect(1);
            while (true) {
                socket.write(heartbeat.clear());
                LockSupport.parkNanos(HEARTBEAT_NANOS);
            }
        } catch (IOException _) {
            // The application has ended, and the reader of the standard input cleans up.
        }
    }
}
