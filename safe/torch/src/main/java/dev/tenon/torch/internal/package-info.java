/** The PyTorch backend. Nothing under this package is API. */
package dev.tenon.torch.internal;
