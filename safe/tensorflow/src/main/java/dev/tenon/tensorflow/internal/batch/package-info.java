/** Follows the batch axis through a TensorFlow graph, with the rules of {@code dev.tenon.batch}. */
package dev.tenon.tensorflow.internal.batch;
