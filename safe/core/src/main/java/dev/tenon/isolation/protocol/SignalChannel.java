package dev.tenon.isolation.protocol;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/**
 * One-byte signals over a socket. For one thread, except {@link #wakeUp}. The socket is non-blocking, because an
 * interrupt would close a blocking one.
 */
final class SignalChannel implements Closeable {
    /** Waking a sleeping process takes longer than a small model runs, so the reader polls for this long first. */
    private static final long SPIN_NANOS = 100_000;

    private static final int MAX_SKIP_COUNT = 256;

    private final SocketChannel socket;
    private final Selector selector;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(1);

    /** Polling is wasted on a slow peer, or one on the same core, so each miss doubles the waits that skip it. */
    private int skipCount;

    private int remainingSkipCount;

    /** Owns {@code socket} unless this throws. */
    SignalChannel(SocketChannel socket) throws IOException {
        this.socket = socket;
        socket.configureBlocking(false);
        selector = Selector.open();
        socket.register(selector, SelectionKey.OP_READ);
    }

    /** The socket's buffer has room, because each side waits for the other after every signal. */
    void send(byte signal) throws IOException {
        socket.write(buffer.clear().put(0, signal));
    }

    byte receive(Connection.WaitPolicy policy) throws IOException {
        if (spin()) {
            return buffer.get(0);
        }
        boolean isInterrupted = false;
        try {
            do {
                isInterrupted |= Thread.interrupted();
                selector.select(_ -> {}, policy.getWaitMillis());
            } while (!tryRead());
            return buffer.get(0);
        } finally {
            if (isInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    void wakeUp() {
        selector.wakeup();
    }

    private boolean spin() throws IOException {
        if (remainingSkipCount > 0) {
            remainingSkipCount--;
            return false;
        }
        long start = System.nanoTime();
        while (!tryRead()) {
            if (System.nanoTime() - start > SPIN_NANOS) {
                remainingSkipCount = skipCount;
                skipCount = Math.min(2 * skipCount + 1, MAX_SKIP_COUNT);
                return false;
            }
        }
        skipCount /= 2;
        return true;
    }

    private boolean tryRead() throws IOException {
        int count = socket.read(buffer.clear());
        if (count < 0) {
            throw new EOFException("the other process closed the connection");
        }
        return count > 0;
    }

    @Override
    public void close() throws IOException {
        try (socket) {
            selector.close();
        }
    }
}
