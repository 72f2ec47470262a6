/** Generators of machine code, and the calling convention of that code. No kernel depends on a tensor's size. */
package dev.tenon.executor.kernel;
