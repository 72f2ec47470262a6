/** Puts checks into a model's graph, before the kernels that a caller's inputs could make abort. */
package dev.tenon.tensorflow.internal.check;
