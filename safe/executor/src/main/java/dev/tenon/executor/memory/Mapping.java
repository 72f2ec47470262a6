package dev.tenon.executor.memory;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Collections;

/** Zero-filled anonymous pages, which return to the operating system on {@link #close}. Closed once, by its owner. */
public final class Mapping implements AutoCloseable {
    private static final long HUGE_PAGE_BYTES = 2L << 20;
    private static final long PAGE_BYTES = 4096;
    private static final long PROT_READ_WRITE = 3;
    private static final long PROT_READ_EXECUTE = 5;
    private static final long MAP_PRIVATE_ANONYMOUS = 0x22;
    private static final long MADV_DONTNEED = 4;
    private static final long MADV_FREE = 8;
    private static final long MADV_HUGEPAGE = 14;

    private static final MethodHandle MMAP = link("mmap");
    private static final MethodHandle MUNMAP = link("munmap");
    private static final MethodHandle MPROTECT = link("mprotect");
    private static final MethodHandle MADVISE = link("madvise");

    private final long start;
    private final long mappedBytes;
    private final long address;
    private final long byteCount;

    /**
     * Maps at least one page, aligned for huge pages if {@code byteCount} fills one.
     *
     * @throws OutOfMemoryError if the operating system refuses
     */
    public Mapping(long byteCount) {
        boolean huge = byteCount >= HUGE_PAGE_BYTES;
        this.byteCount = Math.max(byteCount, 1);
        mappedBytes = this.byteCount + (huge ? HUGE_PAGE_BYTES : 0);
        start = call(MMAP, 0, mappedBytes, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1);
        if (start == -1) {
            throw new OutOfMemoryError("cannot map " + byteCount + " bytes of native memory");
        }
        address = huge ? Memory.alignUp(start, HUGE_PAGE_BYTES) : start;
        if (huge) {
            call(MADVISE, address, byteCount, MADV_HUGEPAGE, 0, 0);
        }
    }

    /**
     * Frees the whole pages in a range that one allocation holds, so that they read as zeros. Returns false, and changes
     * nothing, unless that is private, anonymous memory.
     */
    public static boolean discardPages(long address, long byteCount) {
        long start = Memory.alignUp(address, PAGE_BYTES);
        long end = (address + byteCount) / PAGE_BYTES * PAGE_BYTES;
        // MADV_FREE fails on any other memory, but frees nothing until memory is short.
        if (start >= end || (int) call(MADVISE, start, PAGE_BYTES, MADV_FREE, 0, 0) != 0) {
            return false;
        }
        call(MADVISE, start, end - start, MADV_DONTNEED, 0, 0);
        return true;
    }

    public long address() {
        return address;
    }

    public long byteCount() {
        return byteCount;
    }

    /** Makes the pages read-only and executable, and returns whether the operating system allowed it. */
    public boolean makeExecutable() {
        return (int) call(MPROTECT, start, mappedBytes, PROT_READ_EXECUTE, 0, 0) == 0;
    }

    @Override
    public void close() {
        call(MUNMAP, start, mappedBytes, 0, 0, 0);
    }

    /** All four functions take their arguments in registers, so they share one descriptor, which is linked once. */
    @SuppressWarnings("restricted")
    private static MethodHandle link(String name) {
        Linker linker = Linker.nativeLinker();
        MemorySegment function = linker.defaultLookup().findOrThrow(name);
        MemoryLayout[] arguments = Collections.nCopies(6, ValueLayout.JAVA_LONG).toArray(MemoryLayout[]::new);
        return linker.downcallHandle(function, FunctionDescriptor.of(ValueLayout.JAVA_LONG, arguments));
    }

    private static long call(MethodHandle function, long first, long second, long third, long fourth, long fifth) {
        try {
            return (long) function.invokeExact(first, second, third, fourth, fifth, 0L);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("a system call threw a checked exception", e);
        }
    }
}
