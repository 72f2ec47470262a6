package dev.tenon.raw.torch;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jetbrains.annotations.NotNull;

/** Registers operators with libtorch's dispatcher, for the life of the process. Thread-safe. */
public final class JavaOperators {
    /** The release whose stack layout {@link KernelCall} reads: 2.10. */
    private static final long ABI_VERSION = 2L << 56 | 10L << 48;

    private JavaOperators() {}

    /**
     * Defines an operator without a kernel, so that code which names it compiles.
     *
     * @param schema such as {@code twice(Tensor self) -> Tensor}
     * @throws IllegalStateException if the operator exists
     */
    public static void define(@NotNull String namespace, @NotNull String schema) {
        try (Arena arena = Arena.ofConfined()) {
            long library =
                    StableAbi.callForResult("aoti_torch_library_init_fragment", intern(namespace), intern(""), 0);
            StableAbi.call(
                    "aoti_torch_library_def",
                    library,
                    arena.allocateFrom(schema).address());
        }
    }

    /**
     * Defines an operator whose kernel is Java code. An exception can't unwind through libtorch, so the operator's last
     * result is a string: the message of what the kernel threw, or empty. After a failure its tensors are undefined.
     *
     * @param parameters such as {@code Tensor boxes}; their types are {@code Tensor}, {@code int}, {@code float} or {@code
     *     bool}
     * @param resultCount the number of tensors that the kernel adds
     * @param kernel runs on the thread that calls the operator, so it must be thread-safe
     * @throws IllegalStateException if the operator exists
     */
    public static void register(
            @NotNull String namespace,
            @NotNull String name,
            @NotNull List<@NotNull String> parameters,
            int resultCount,
            @NotNull Consumer<@NotNull KernelCall> kernel) {
        define(
                namespace,
                name + "(" + String.join(", ", parameters) + ") -> (" + "Tensor, ".repeat(resultCount) + "str)");
        List<String> fixedParameters = List.copyOf(parameters);
        MemorySegment function = createUpcall(stack -> run(kernel, stack, fixedParameters, resultCount));
        long library = StableAbi.callForResult(
                "aoti_torch_library_init_impl", intern(namespace), intern("CompositeExplicitAutograd"), intern(""), 0);
        StableAbi.call("torch_library_impl", library, intern(name), function.address(), ABI_VERSION);
    }

    /** The kernel owns the tensors on the stack, and replaces them by its results. */
    private static void run(Consumer<KernelCall> kernel, long stackAddress, List<String> parameters, int resultCount) {
        MemorySegment stack = MemorySegment.ofAddress(stackAddress)
                .reinterpret(JAVA_LONG.byteSize() * Math.max(parameters.size(), resultCount + 1));
        long[] arguments = stack.toArray(JAVA_LONG);
        KernelCall call = new KernelCall(arguments);
        String errorMessage = "";
        try {
            kernel.accept(call);
        } catch (Throwable e) {
            errorMessage = e instanceof IllegalArgumentException
                    ? Objects.requireNonNullElse(e.getMessage(), e.toString())
                    : e.toString();
        }
        for (int i = 0; i < parameters.size(); i++) {
            if (parameters.get(i).startsWith("Tensor ")) {
                StableAbi.call("aoti_torch_delete_tensor_object", arguments[i]);
            }
        }
        List<Long> results = call.getResults();
        for (int i = 0; i < resultCount; i++) {
            long tensor = i < results.size()
                    ? results.get(i)
                    : StableAbi.callForResult("aoti_torch_new_uninitialized_tensor");
            stack.setAtIndex(JAVA_LONG, i, tensor);
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocateFrom(errorMessage);
            long string = StableAbi.callForResult("torch_new_string_handle", text.address(), text.byteSize() - 1);
            stack.setAtIndex(JAVA_LONG, resultCount, string);
        }
    }

    /** A C function of the stack's address and of the numbers of arguments and results, which it ignores. */
    private static MemorySegment createUpcall(LongConsumer action) {
        try {
            MethodHandle accept = MethodHandles.publicLookup()
                    .findVirtual(LongConsumer.class, "accept", MethodType.methodType(void.class, long.class))
                    .bindTo(action);
            return Linker.nativeLinker()
                    .upcallStub(
                            MethodHandles.dropArguments(accept, 1, long.class, long.class),
                            FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG),
                            Arena.global());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("LongConsumer.accept is missing", e);
        }
    }

    /** libtorch keeps some of the strings that a library is created with. */
    private static long intern(String text) {
        return Arena.global().allocateFrom(text).address();
    }
}
