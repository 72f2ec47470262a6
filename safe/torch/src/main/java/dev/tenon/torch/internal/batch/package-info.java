/** Follows the batch axis through a PyTorch graph, with the rules of {@code dev.tenon.batch}. */
package dev.tenon.torch.internal.batch;
