package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.ByRef;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.Name;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.NoOffset;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** TensorFlow's C++ name for one input of a node. It borrows the node. Not thread-safe. */
@Namespace("tensorflow")
@NoOffset
@Properties(inherit = TensorFlowLibrary.class)
public class InputTensor extends Pointer {
    static {
        TensorFlowLibrary.loadForClass();
    }

    /** Allocates one, which closing frees. */
    public InputTensor() {
        super((Pointer) null);
        allocate();
    }

    /** Allocates an array, which closing frees. {@link #position(long)} selects an element. */
    public InputTensor(long size) {
        super((Pointer) null);
        allocateArray(size);
    }

    /** Allocates one for an input of a node, which closing frees. */
    public InputTensor(@Nullable Node node, int index) {
        super((Pointer) null);
        allocate(node, index);
    }

    /** Casts a pointer. */
    public InputTensor(@Nullable Pointer p) {
        super(p);
    }

    private native void allocate();

    private native void allocate(@Nullable Node node, int index);

    private native void allocateArray(long size);

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull InputTensor position(long position) {
        return super.position(position);
    }

    @Override
    @SuppressWarnings("unchecked")
    public @NotNull InputTensor getPointer(long i) {
        return new InputTensor((Pointer) this).offsetAddress(i);
    }

    public native @Nullable Node node();

    public native @NotNull InputTensor node(@Nullable Node setter);

    public native int index();

    public native @NotNull InputTensor index(int setter);

    /** Whether both are the same input of the same node. */
    @Name("operator ==")
    public native @Cast("bool") boolean equalTo(@Const @ByRef @NotNull InputTensor other);

    /** TensorFlow's hash function for inputs, over the node's address and the index. Thread-safe. */
    public static class Hash extends Pointer {
        static {
            TensorFlowLibrary.loadForClass();
        }

        /** Allocates one, which closing frees. */
        public Hash() {
            super((Pointer) null);
            allocate();
        }

        /** Allocates an array, which closing frees. {@link #position(long)} selects an element. */
        public Hash(long size) {
            super((Pointer) null);
            allocateArray(size);
        }

        /** Casts a pointer. */
        public Hash(@Nullable Pointer p) {
            super(p);
        }

        private native void allocate();

        private native void allocateArray(long size);

        @Override
        @SuppressWarnings("unchecked")
        public @NotNull Hash position(long position) {
            return super.position(position);
        }

        @Override
        @SuppressWarnings("unchecked")
        public @NotNull Hash getPointer(long i) {
            return new Hash((Pointer) this).offsetAddress(i);
        }

        @Cast("tensorflow::uint64")
        @Name("operator ()")
        public native long apply(@Const @ByRef @NotNull InputTensor s);
    }
}
