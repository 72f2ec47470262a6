/** Java values on libtorch's boxed stack, and its operators by name. */
package dev.tenon.torch.internal.boxed;
