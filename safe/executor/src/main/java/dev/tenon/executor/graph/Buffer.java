package dev.tenon.executor.graph;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.executor.memory.Memory;

/**
 * The dense storage of one tensor: a weight at a fixed address, or a node's output in a call's arena. Compared by
 * identity, and immutable once its plan is complete.
 */
public final class Buffer {
    private static final int WEIGHT_ID = -1;

    private final int id;
    private final DType dtype;
    private final int[] shape;
    private final int elementCount;
    private long location;

    Buffer(int id, DType dtype, int[] shape) {
        require(isSupported(dtype), "a floating-point dtype, int64, int32, uint8 or bool");
        this.id = id;
        this.dtype = dtype;
        this.shape = shape.clone();
        elementCount = Shapes.countElements(shape);
    }

    /** A constant in native memory, which must stay unchanged and mapped for as long as any plan uses it. */
    static Buffer ofWeight(long address, DType dtype, int... shape) {
        Buffer buffer = new Buffer(WEIGHT_ID, dtype, shape);
        buffer.location = address;
        return buffer;
    }

    /** Kernels compute only in float32. The other dtypes are copied, converted, and given to foreign operators. */
    public static boolean isSupported(DType dtype) {
        return dtype.isFloatingPoint() || Memory.isInteger(dtype);
    }

    public boolean isWeight() {
        return id == WEIGHT_ID;
    }

    /** Unique in a graph and increasing in order of creation, unless this is a weight. */
    public int id() {
        return id;
    }

    public DType dtype() {
        return dtype;
    }

    public int elementCount() {
        return elementCount;
    }

    public long byteCount() {
        return (long) elementCount * dtype.byteSize();
    }

    /** The size of the last axis. */
    public int rowLength() {
        return shape.length == 0 ? 1 : shape[shape.length - 1];
    }

    public int rowCount() {
        return elementCount / rowLength();
    }

    /** The view of all elements, in the buffer's own shape. */
    public View view() {
        return new View(this, 0, shape, Shapes.computeDenseStrides(shape));
    }

    /** The address of a weight, or the byte offset in the arena of any other buffer. */
    public long location() {
        return location;
    }

    public void setLocation(long arenaOffset) {
        location = arenaOffset;
    }
}
