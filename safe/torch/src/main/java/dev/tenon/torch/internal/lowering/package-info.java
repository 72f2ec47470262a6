/**
 * Describes a PyTorch graph to the executor. For each set of input shapes, it interprets the graph: what depends only
 * on shapes and weights is computed at once, and the rest becomes the executor's nodes or calls back into libtorch.
 */
package dev.tenon.torch.internal.lowering;
