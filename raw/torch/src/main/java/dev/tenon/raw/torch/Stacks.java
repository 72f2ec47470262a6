package dev.tenon.raw.torch;

import java.nio.ByteBuffer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Platform;
import org.bytedeco.javacpp.annotation.Raw;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Runs a graph or an operator on a stack of boxed values, in one crossing. A <i>value</i> is the address of a {@code
 * c10::IValue} and a <i>callable</i> that of a function over a stack; whoever gets one frees it. Thread-safe.
 *
 * <p>A stack travels as words and arrays. The words are a count, then for each value its kind and what the kind's
 * constant lists. The arrays hold the data of strings and tensors, in order.
 */
@Platform(include = "tenon_call.h")
@Namespace("tenon")
public final class Stacks {
    /** Nothing follows. */
    public static final int NONE = 0;
    /** 0 or 1. */
    public static final int BOOL = 1;
    /** The number. */
    public static final int INT = 2;
    /** The number's bits. */
    public static final int DOUBLE = 3;
    /** The bits of the real and the imaginary part. */
    public static final int COMPLEX = 4;
    /** On the way in, the length. Has a byte array. */
    public static final int STRING = 5;
    /** The {@code ScalarType}, the rank and the sizes. Has an array of the dtype's width. */
    public static final int TENSOR = 6;
    /** The rank, a string without its kind for each name, then a tensor. */
    public static final int NAMED = 7;
    /** On the way in, the address of a {@link Jit.Value} of the items' type. Then a count and the items. */
    public static final int LIST = 8;
    /** A count and the items. */
    public static final int TUPLE = 9;
    /** A list of key and value tuples. */
    public static final int DICT = 10;
    /** The CPU. Nothing follows. */
    public static final int DEVICE = 11;
    /** A value's address: borrowed on the way in, owned on the way out. */
    public static final int HANDLE = 12;
    /** Only on the way out: a value of any other kind. Nothing follows. */
    public static final int OPAQUE = 13;
    /** Only on the way in: like a tensor, but uninitialised and without an array. */
    public static final int EMPTY = 14;

    /** A flag: run with {@link NamesMode} off. */
    public static final int NAMES_OFF = 1;
    /** A flag: return every result as a handle. */
    public static final int KEEP = 2;
    /** A flag: leave autograd as it is. In inference mode, composite operators refuse named tensors. */
    public static final int NO_INFERENCE_MODE = 4;

    static {
        LibTorch.loadUnlessGenerating();
    }

    private Stacks() {}

    /**
     * Builds a stack, runs a callable on it in inference mode, and reads what is left. The thread's modes are restored.
     *
     * @param callable what to run, or 0 to return the stack as it came
     * @param threads the most OpenMP threads to use, or 0 for libtorch's default
     * @param words a {@code long[]}, of which {@code length} are read
     * @param arrays an {@code Object[]}
     * @return an {@code Object[]} of the results' arrays and then their words, or a {@code byte[]} with a failure's
     *     message
     */
    @Raw(withEnv = true)
    public static native @NotNull Object call(
            long callable, int flags, int threads, @Raw @NotNull Object words, int length, @Raw @NotNull Object arrays);

    /** A callable for an operator's overload. */
    public static native long operatorCallable(@NotNull String name, @NotNull String overload);

    /** A callable that interprets a copy of a graph as it stands, without optimising it. */
    public static native long graphCallable(@NotNull Jit.Graph graph);

    /** A callable that takes the name of a TorchScript file and gives its module, on the CPU and in eval mode. */
    public static native long loadCallable();

    /** Frees a callable. */
    public static native void freeCallable(long callable);

    /** Frees a value. */
    public static native void freeValue(long value);

    /** A value's {@code IValue::Tag}. */
    public static native int tagOf(long value);

    /** A value's bits: for a tensor, list or object, its identity. */
    public static native long payloadOf(long value);

    /** Where a tensor's first element is. */
    public static native long dataAddress(long tensor);

    /** A {@link ByteBuffer} over native memory, which it doesn't keep alive. */
    @Raw(withEnv = true)
    public static native @Nullable Object bufferAt(long address, int length);

    /** The CPU whose kernels OpenBLAS runs, such as {@code Haswell}; empty if libtorch uses another BLAS. */
    public static native @NotNull String blasKernels();

    /** Sets the size of OpenBLAS's own pool, for the whole process, if libtorch uses OpenBLAS. */
    public static native void setBlasThreads(@Cast("int") int threads);
}
