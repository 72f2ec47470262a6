package dev.tenon.raw.torch;

import dev.tenon.raw.loader.NativeBundle;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls libtorch's stable C interface, whose functions take pointers and integers and return an error code. */
final class StableAbi {
    private static final SymbolLookup LIBRARY =
            SymbolLookup.libraryLookup(LibTorch.load().resolve(NativeBundle.getFileName("torch_cpu")), Arena.global());
    private static final Map<String, MethodHandle> FUNCTIONS = new ConcurrentHashMap<>();

    private StableAbi() {}

    /** Every argument is passed as a 64-bit word, which the supported ABIs also do for narrower integers. */
    static void call(String function, long... arguments) {
        MethodHandle handle = FUNCTIONS.computeIfAbsent(function, _ -> link(function, arguments.length));
        int errorCode;
        try {
            errorCode = (int) handle.invokeExact(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("cannot call " + function, e);
        }
        if (errorCode != 0) {
            throw new IllegalStateException(function + " failed with error code " + errorCode);
        }
    }

    /** Calls a function whose last parameter points to its 64-bit result. */
    static long callForResult(String function, long... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            var result = arena.allocate(ValueLayout.JAVA_LONG);
            long[] all = Arrays.copyOf(arguments, arguments.length + 1);
            all[arguments.length] = result.address();
            call(function, all);
            return result.get(ValueLayout.JAVA_LONG, 0);
        }
    }

    private static MethodHandle link(String function, int argumentCount) {
        MemoryLayout[] words =
                Collections.nCopies(argumentCount, ValueLayout.JAVA_LONG).toArray(MemoryLayout[]::new);
        return Linker.nativeLinker()
                .downcallHandle(LIBRARY.findOrThrow(function), FunctionDescriptor.of(ValueLayout.JAVA_INT, words))
                .asSpreader(long[].class, argumentCount);
    }
}
