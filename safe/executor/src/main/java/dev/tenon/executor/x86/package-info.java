/** An assembler for the x86-64 instructions that the kernels use. */
package dev.tenon.executor.x86;
