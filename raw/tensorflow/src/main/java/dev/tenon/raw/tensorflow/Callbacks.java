package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.FunctionPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * The function pointers that the C API takes. Subclass one, keep it reachable for as long as TensorFlow may call it,
 * from any thread, and let no exception out of it. JavaCPP allows ten live instances of each.
 */
@Properties(inherit = TensorFlowLibrary.class)
public final class Callbacks {
    private Callbacks() {}

    /** Frees the data of a {@code TF_NewTensor}. */
    public static class TensorDeallocator extends FunctionPointer {
        static {
            TensorFlowLibrary.loadForClass();
        }

        protected TensorDeallocator() {
            allocate();
        }

        private native void allocate();

        public native void call(@Nullable Pointer data, @Cast("size_t") long len, @Nullable Pointer arg);
    }

    /** Makes a kernel's state for one node. */
    public static class KernelCreate extends FunctionPointer {
        static {
            TensorFlowLibrary.loadForClass();
        }

        protected KernelCreate() {
            allocate();
        }

        private native void allocate();

        public native @Nullable Pointer call(@NotNull TF_OpKernelConstruction construction);
    }

    /** Runs a kernel. */
    public static class KernelCompute extends FunctionPointer {
        static {
            TensorFlowLibrary.loadForClass();
        }

        protected KernelCompute() {
            allocate();
        }

        private native void allocate();

        public native void call(@Nullable Pointer state, @NotNull TF_OpKernelContext context);
    }

    /** Frees a kernel's state. */
    public static class KernelDelete extends FunctionPointer {
        static {
            TensorFlowLibrary.loadForClass();
        }

        protected KernelDelete() {
            allocate();
        }

        private native void allocate();

        public native void call(@Nullable Pointer state);
    }

    /** Works out the shapes of an op's outputs. */
    public static class ShapeInference extends FunctionPointer {
        static {
            TensorFlowLibrary.loadForClass();
        }

        protected ShapeInference() {
            allocate();
        }

        private native void allocate();

        public native void call(@NotNull TF_ShapeInferenceContext context, @NotNull TF_Status status);
    }
}
