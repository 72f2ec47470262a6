/** libtorch's graphs, to read, build and edit. One graph is for one thread at a time. */
package dev.tenon.torch.internal.ir;
