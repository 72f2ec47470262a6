/**
 * libtorch's operators, called from Java: {@link dev.tenon.torch.Aten} runs any of them by name on
 * {@link dev.tenon.torch.NamedTensor}s, and {@link dev.tenon.torch.NamesMode} says whether they heed the names. Models
 * need nothing from here; {@link dev.tenon.Model} loads them.
 */
package dev.tenon.torch;
