package dev.tenon.isolation.process;

import dev.tenon.TenonException;
import dev.tenon.isolation.protocol.Connection;
import dev.tenon.isolation.protocol.WorkerFiles;
import dev.tenon.support.Daemons;
import dev.tenon.support.Failures;
import dev.tenon.support.Host;
import dev.tenon.support.Lifetime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.function.BooleanSupplier;
import org.jetbrains.annotations.Nullable;

/** The connections to one worker, each served by a thread there, and opened on demand. Thread-safe. */
final class ConnectionPool {
    private static final int CAPACITY = Math.max(32, 4 * Host.CORES);
    private static final long POLL_MILLIS = 20;
    private static final ThreadFactory CONNECTORS = Daemons.named("tenon-connector-");

    private final WorkerFiles files;
    private final Semaphore permits = new Semaphore(CAPACITY, true);
    private final List<Connection> connections = new ArrayList<>();
    private final BitSet busyIndices = new BitSet();

    /** Held while connecting, because every connection's memory file has the same name. */
    private final Object connectLock = new Object();

    private volatile boolean isClosed;

    ConnectionPool(WorkerFiles files) {
        this.files = files;
    }

    /**
     * Takes a connection, to give back with {@link #release}. Does not respond to interrupts.
     *
     * @return null if {@code isCancelled} became true first
     * @throws UncheckedIOException if the worker is unreachable
     * @throws TenonException if no shared memory can be created
     */
    @Nullable
    Connection acquire(BooleanSupplier isCancelled) {
        if (!acquirePermit(isCancelled)) {
            return null;
        }
        try {
            return takeIdle() instanceof Connection idle ? idle : connectUninterruptibly();
        } catch (Throwable e) {
            permits.release();
            throw e;
        }
    }

    /** Closes a connection that is not {@code isReusable}. */
    void release(Connection connection, boolean isReusable) {
        synchronized (this) {
            int index = connections.indexOf(connection);
            if (isReusable && !isClosed) {
                busyIndices.clear(index);
            } else {
                remove(index);
            }
        }
        permits.release();
    }

    /** Closes the idle connections now and the others on release, and returns how many hold a started request. */
    int close() {
        synchronized (connectLock) {
            isClosed = true;
        }
        synchronized (this) {
            for (int index = connections.size() - 1; index >= 0; index--) {
                if (!busyIndices.get(index)) {
                    remove(index);
                }
            }
            return (int) connections.stream()
                    .filter(connection -> connection.getFlag(Connection.Flag.STARTED))
                    .count();
        }
    }

    /** The last connection takes the removed one's index. */
    private void remove(int index) {
        Connection removed = connections.get(index);
        int lastIndex = connections.size() - 1;
        connections.set(index, connections.getLast());
        busyIndices.set(index, busyIndices.get(lastIndex));
        connections.removeLast();
        busyIndices.clear(lastIndex);
        try {
            removed.close();
        } catch (IOException e) {
            Lifetime.logger().log(Level.WARNING, "Could not close a connection to a worker process", e);
        }
    }

    private boolean acquirePermit(BooleanSupplier isCancelled) {
        while (!Uninterruptibly.await(permits::tryAcquire, POLL_MILLIS)) {
            if (isCancelled.getAsBoolean()) {
                return false;
            }
        }
        return true;
    }

    /** The lowest index, so that few of the worker's threads ever make a parallel call and keep a thread team. */
    private synchronized @Nullable Connection takeIdle() {
        int index = busyIndices.nextClearBit(0);
        if (index == connections.size()) {
            return null;
        }
        busyIndices.set(index);
        return connections.get(index);
    }

    /** On a thread of its own, because an interrupt would close the channels. */
    private Connection connectUninterruptibly() {
        try {
            return CompletableFuture.supplyAsync(
                            this::connect, task -> CONNECTORS.newThread(task).start())
                    .join();
        } catch (CompletionException e) {
            throw Failures.rethrow(e);
        }
    }

    private Connection connect() {
        synchronized (connectLock) {
            if (isClosed) {
                throw new UncheckedIOException(new IOException("the worker process has ended"));
            }
            Path memoryFile = createMemoryFile();
            try {
                try {
                    return register(openConnection(memoryFile));
                } finally {
                    Files.deleteIfExists(memoryFile);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private synchronized Connection register(Connection connection) {
        busyIndices.set(connections.size());
        connections.add(connection);
        return connection;
    }

    private Path createMemoryFile() {
        IOException failure = new IOException("no directory for shared memory");
        for (Path path : files.getMemoryFiles()) {
            try {
                Connection.createMemoryFile(path);
                return path;
            } catch (IOException e) {
                failure = e;
            }
        }
        throw TenonException.of(failure);
    }

    private Connection openConnection(Path memoryFile) throws IOException {
        SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of(files.getSocket()));
        Connection connection = null;
        try {
            connection = new Connection(socket, memoryFile);
            connection.beginRead(); // The worker has mapped the file.
            return connection;
        } catch (Throwable e) {
            (connection == null ? socket : connection).close();
            throw e;
        }
    }
}
