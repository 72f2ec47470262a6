package dev.tenon.tensorflow.internal;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import java.nio.ByteBuffer;
import org.bytedeco.javacpp.Pointer;

/**
 * Memory for a serialized graph that counts against neither the heap nor the JVM's limit on direct buffers. Close it
 * once, when nothing reads its buffer any more.
 */
public final class NativeBytes implements AutoCloseable {
    private final Pointer pointer;
    private final int size;

    public NativeBytes(long size) {
        if (size < 0 || size >= Integer.MAX_VALUE) {
            throw new TenonException(ErrorCode.RESOURCE_EXHAUSTED, "a graph can't be larger than 2 GB");
        }
        Pointer memory = Pointer.malloc(size + 1);
        if (Pointer.isNull(memory)) {
            throw new TenonException(ErrorCode.RESOURCE_EXHAUSTED, "no memory for a graph of " + size + " bytes");
        }
        this.pointer = memory.capacity(size + 1);
        this.size = (int) size;
    }

    Pointer pointer() {
        return pointer;
    }

    /** A new view of all the bytes. */
    public ByteBuffer buffer() {
        return pointer.asByteBuffer().limit(size);
    }

    @Override
    public void close() {
        Pointer.free(pointer);
    }
}
