package dev.tenon.io;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The bytes of a tensor file, read in order. Nothing is allocated on a header's word alone. */
final class Input {
    /** Small enough to stay in the processor's cache between the read and the copy. */
    static final int CHUNK = 1 << 17;

    static final long UNKNOWN_LENGTH = -1;

    private final InputStream stream;
    private final long length;
    private long position;

    Input(InputStream stream, long length) {
        this.stream = stream;
        this.length = length;
    }

    static TenonException corrupt(String problem) {
        return new TenonException(ErrorCode.CORRUPT_FILE, problem);
    }

    /** The bytes not yet read, or {@link #UNKNOWN_LENGTH}. */
    long remaining() {
        return length == UNKNOWN_LENGTH ? UNKNOWN_LENGTH : length - position;
    }

    /** Refuses a claim that the file can't meet. */
    void require(long count, String what) {
        if (length != UNKNOWN_LENGTH && count > remaining()) {
            throw truncated(what, count, remaining());
        }
    }

    /** The next bytes, or fewer if the file ends first. */
    byte[] upTo(int count) throws IOException {
        byte[] bytes = stream.readNBytes(count);
        position += bytes.length;
        return bytes;
    }

    /** The next bytes, as a little-endian buffer. */
    ByteBuffer bytes(int count, String what) throws IOException {
        return ByteBuffer.wrap((byte[])
                        array(DType.INT8, count, ByteOrder.LITTLE_ENDIAN, what).array())
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    void skip(long count) throws IOException {
        stream.skipNBytes(count);
        position += count;
    }

    /** The next {@code size} elements, in the array that a tensor keeps them in. */
    Storage array(DType dtype, int size, ByteOrder order, String what) throws IOException {
        long byteCount = (long) size * dtype.byteSize();
        require(byteCount, what);
        int lanes = dtype.valuesPerElement();
        Shapes.arrayLength((long) size * lanes, "values");
        // Where the length is unknown, the array grows only as the data arrives.
        int capacity = length == UNKNOWN_LENGTH ? Math.min(size, CHUNK) : size;
        Storage array = allocate(dtype, capacity);
        byte[] chunk = new byte[(int) Math.min(byteCount, CHUNK)];
        ByteBuffer view = ByteBuffer.wrap(chunk).order(order);
        for (int done = 0; done < size; ) {
            int count = Math.min(size - done, CHUNK / dtype.byteSize());
            int got = stream.readNBytes(chunk, 0, count * dtype.byteSize());
            position += got;
            if (got < count * dtype.byteSize()) {
                throw truncated(what, byteCount, (long) done * dtype.byteSize() + got);
            }
            if (done + count > capacity) {
                capacity = (int) Math.min(size, 2L * capacity);
                Storage larger = allocate(dtype, capacity);
                System.arraycopy(array.array(), 0, larger.array(), 0, done * lanes);
                array = larger;
            }
            array.read(view, done * lanes, count * lanes);
            done += count;
        }
        return array;
    }

    static Storage allocate(DType dtype, int size) {
        checkFitsHeap((long) size * dtype.byteSize());
        return Tensors.allocate(dtype, size);
    }

    /** Asking for more than the whole heap would end a JVM that exits on {@link OutOfMemoryError}. */
    static void checkFitsHeap(long bytes) {
        if (bytes > Runtime.getRuntime().maxMemory()) {
            throw new TenonException(
                    ErrorCode.RESOURCE_EXHAUSTED, bytes + " bytes of data don't fit into the heap; raise -Xmx");
        }
    }

    private static TenonException truncated(String what, long needed, long held) {
        return corrupt("the file is truncated or corrupt: " + what + " needs " + needed + " bytes, but only " + held
                + " are left");
    }
}
