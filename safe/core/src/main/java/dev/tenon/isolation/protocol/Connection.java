package dev.tenon.isolation.protocol;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Carries one request and then its response, through shared memory. A message that exceeds the buffer crosses in
 * chunks: the reader repeats the writer's steps, so both reach the end of a chunk at the same value.
 *
 * <p>For one thread at a time, except for the flags and {@link #wakeUp}. If the other process has ended, methods throw
 * {@link UncheckedIOException}.
 */
public final class Connection implements Closeable {
    private static final int HEADER_BYTES = 64;
    private static final int MEMORY_BYTES = 1 << 20;
    private static final VarHandle FLAG = JAVA_INT.varHandle();

    private static final byte PARTIAL_CHUNK = 1;
    private static final byte LAST_CHUNK = 2;
    private static final byte ACKNOWLEDGEMENT = 3;

    private final SignalChannel signals;
    private final Arena arena = Arena.ofShared();
    private final MemorySegment memory;
    private final ByteBuffer buffer;
    private WaitPolicy waitPolicy = WaitPolicy.UNLIMITED;
    private boolean hasMoreChunks;

    /** The flags in shared memory. The application clears them after each response. */
    public enum Flag {
        /** Set by the worker before it acts on a request. */
        STARTED,
        /** Set by the application. */
        CANCELLED
    }

    /** Consulted each time that a thread is about to block. */
    public interface WaitPolicy {
        WaitPolicy UNLIMITED = () -> 0;

        /** How long to block before asking again; 0 means until a signal or {@link #wakeUp}. */
        long getWaitMillis();
    }

    /** Maps a file of {@link #createMemoryFile}, which may then be deleted. Owns {@code socket} unless this throws. */
    public Connection(SocketChannel socket, Path memoryFile) throws IOException {
        try (FileChannel file = FileChannel.open(memoryFile, READ, WRITE)) {
            memory = file.map(FileChannel.MapMode.READ_WRITE, 0, MEMORY_BYTES, arena);
            buffer = memory.asSlice(HEADER_BYTES).asByteBuffer().order(ByteOrder.nativeOrder());
            signals = new SignalChannel(socket);
        } catch (Throwable e) {
            arena.close();
            throw e;
        }
    }

    /** Writes every byte, so that a full file system fails now and not with SIGBUS during a call. */
    public static void createMemoryFile(Path path) throws IOException {
        try {
            Files.write(path, new byte[MEMORY_BYTES], CREATE_NEW, WRITE);
        } catch (IOException e) {
            Files.deleteIfExists(path);
            throw e;
        }
    }

    public boolean getFlag(Flag flag) {
        return (int) FLAG.getVolatile(memory, (long) flag.ordinal() * Integer.BYTES) != 0;
    }

    public void setFlag(Flag flag, boolean value) {
        FLAG.setVolatile(memory, (long) flag.ordinal() * Integer.BYTES, value ? 1 : 0);
    }

    public void setWaitPolicy(WaitPolicy waitPolicy) {
        this.waitPolicy = waitPolicy;
    }

    /** Makes a blocked thread consult its {@link WaitPolicy}. */
    public void wakeUp() {
        signals.wakeUp();
    }

    /** Skips the unread part of the received message, and starts a new one. */
    public void beginWrite() {
        while (hasMoreChunks) {
            receiveNextChunk();
        }
        buffer.clear();
    }

    /** The buffer, with room for at least {@code byteCount} bytes. */
    ByteBuffer getWriteBuffer(int byteCount) {
        if (buffer.remaining() < byteCount) {
            send(PARTIAL_CHUNK);
            var _ = receive();
            buffer.clear();
        }
        return buffer;
    }

    /** Sends the rest of the message. */
    public void endWrite() {
        send(LAST_CHUNK);
    }

    /** Waits for the other side's message. */
    public void beginRead() {
        hasMoreChunks = receive() == PARTIAL_CHUNK;
        buffer.clear();
    }

    /** The buffer, holding at least {@code byteCount} unread bytes. */
    ByteBuffer getReadBuffer(int byteCount) {
        if (buffer.remaining() < byteCount) {
            if (!hasMoreChunks) {
                throw new UncheckedIOException(new IOException("the message is truncated"));
            }
            receiveNextChunk();
        }
        return buffer;
    }

    private void receiveNextChunk() {
        send(ACKNOWLEDGEMENT);
        beginRead();
    }

    private void send(byte signal) {
        try {
            signals.send(signal);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private byte receive() {
        try {
            return signals.receive(waitPolicy);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (arena.scope().isAlive()) {
            try (arena) {
                signals.close();
            }
        }
    }
}
