/** Checks that keep the values in a request from ending the process, where libtorch's kernels make none. */
package dev.tenon.torch.internal.guard;
