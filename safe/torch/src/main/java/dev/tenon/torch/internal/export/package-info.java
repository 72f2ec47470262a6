/**
 * Builds a libtorch graph from a {@code torch.export} archive, so that it runs as TorchScript does. Start at
 * {@link dev.tenon.torch.internal.export.ExportedProgram}.
 */
package dev.tenon.torch.internal.export;
