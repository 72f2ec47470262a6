/**
 * Describes a flat TensorFlow graph to the executor. For each set of input shapes, it interprets the graph: what depends
 * only on shapes is computed at once, and the rest becomes the executor's nodes or calls back into TensorFlow.
 */
package dev.tenon.tensorflow.internal.lowering;
