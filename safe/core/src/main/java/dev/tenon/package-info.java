/** Tensors and models: load a model with {@code Model.load}, and run it on tensors by name. */
package dev.tenon;
