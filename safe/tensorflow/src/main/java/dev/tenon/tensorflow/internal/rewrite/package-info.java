/**
 * Graph rewrites for speed, one to a class. {@code Optimizer} applies those that hold for any way of running a graph;
 * {@code Kernels} then picks the kernels for one way.
 */
package dev.tenon.tensorflow.internal.rewrite;
