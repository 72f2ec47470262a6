/**
 * Loads and runs SavedModels and GraphDefs. {@code TensorFlowBackend} reads a file into a {@code SavedGraph};
 * {@code ModelBuilder} gives each signature a {@code RewrittenRunner} if it can, and an {@code UnchangedRunner} if not.
 */
package dev.tenon.tensorflow.internal.model;
