/** Registers ops whose kernels run on the JVM, for users' ops and for the checks inside a graph. */
package dev.tenon.tensorflow.internal.kernel;
