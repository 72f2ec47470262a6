package dev.tenon.executor.step;

import dev.tenon.executor.kernel.KernelArguments;

/** What one thread of one call has to itself: the arguments of its kernels, and the address of its scratch memory. */
public record ThreadState(KernelArguments arguments, long scratch) {}
