/**
 * Reads the archive that {@code torch.export.save} writes: its graph, its calling convention and the bytes of its
 * weights. Nothing here touches libtorch, and nothing is unpickled.
 */
package dev.tenon.torch.internal.archive;
