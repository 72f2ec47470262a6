package dev.tenon.raw.loader;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import org.jetbrains.annotations.Nullable;

/** The C library's dynamic linker and environment. Thread-safe. */
final class DynamicLinker {
    private static final int RTLD_LAZY = 1;
    private static final int RTLD_LOCAL = Host.isMacOs() ? 4 : 0;
    private static final int RTLD_GLOBAL = Host.isMacOs() ? 8 : 0x100;
    private static final int GLIBC_RTLD_NOLOAD = 4;
    private static final int GLIBC_RTLD_DI_LINKMAP = 2;

    private static final MethodHandle DLOPEN = bindFunction("dlopen", ADDRESS, ADDRESS, JAVA_INT);
    private static final MethodHandle DLERROR = bindFunction("dlerror", ADDRESS);
    private static final MethodHandle SETENV = bindFunction("setenv", JAVA_INT, ADDRESS, ADDRESS, JAVA_INT);

    private DynamicLinker() {}

    /** Sets an environment variable for native code, unless it is set already. */
    static void setDefaultEnvironment(String name, String value) {
        try (Arena arena = Arena.ofConfined()) {
            invoke(SETENV, arena.allocateFrom(name), arena.allocateFrom(value), 0);
        }
    }

    /**
     * Loads a library. Its handle is never closed, so it outlives every class loader.
     *
     * @param global whether its symbols are visible to libraries that don't depend on it
     */
    static void open(Path file, boolean global) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            // Linking dlerror's own handle may call dlsym, which would clear the message, so that comes first.
            invoke(DLERROR);
            int mode = RTLD_LAZY | (global ? RTLD_GLOBAL : RTLD_LOCAL);
            if (invoke(DLOPEN, arena.allocateFrom(file.toString()), mode).equals(MemorySegment.NULL)) {
                Object error = invoke(DLERROR);
                String message = error.equals(MemorySegment.NULL) ? file + " does not load" : readString(error);
                throw new IOException(message + ". " + Host.suggestFix(message, file.resolveSibling("")));
            }
        }
    }

    /** The file that the library named {@code fileName} was loaded from, by anyone in the process. */
    static @Nullable Path findLoaded(String fileName) {
        return Host.isMacOs() ? findDyldImage(fileName) : findLinkMapEntry(fileName);
    }

    private static @Nullable Path findLinkMapEntry(String soname) {
        try (Arena arena = Arena.ofConfined()) {
            Object handle = invoke(DLOPEN, arena.allocateFrom(soname), RTLD_LAZY | GLIBC_RTLD_NOLOAD);
            if (handle.equals(MemorySegment.NULL)) {
                return null;
            }
            MemorySegment result = arena.allocate(ADDRESS);
            invoke(bindFunction("dlinfo", JAVA_INT, ADDRESS, JAVA_INT, ADDRESS), handle, GLIBC_RTLD_DI_LINKMAP, result);
            // A link_map starts with the load address and the path.
            MemorySegment linkMap = result.get(ADDRESS, 0).reinterpret(2 * ADDRESS.byteSize());
            return Path.of(readString(linkMap.getAtIndex(ADDRESS, 1)));
        }
    }

    private static @Nullable Path findDyldImage(String fileName) {
        MethodHandle getImageName = bindFunction("_dyld_get_image_name", ADDRESS, JAVA_INT);
        for (int index = 0; ; index++) {
            Object name = invoke(getImageName, index);
            if (name.equals(MemorySegment.NULL)) {
                return null;
            }
            Path image = Path.of(readString(name));
            if (image.endsWith(fileName)) {
                return image;
            }
        }
    }

    private static MethodHandle bindFunction(String name, MemoryLayout result, MemoryLayout... arguments) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(result, arguments));
    }

    private static Object invoke(MethodHandle function, Object... arguments) {
        try {
            return function.invokeWithArguments(arguments);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("a C function threw a checked exception", e);
        }
    }

    private static String readString(Object address) {
        return ((MemorySegment) address).reinterpret(Long.MAX_VALUE).getString(0);
    }
}
