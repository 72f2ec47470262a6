/** Reads TorchScript archives. */
package dev.tenon.torch.internal.script;
