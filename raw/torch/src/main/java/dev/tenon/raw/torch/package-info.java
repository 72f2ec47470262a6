/**
 * libtorch 2.10, unchecked: a wrong pointer here ends the process. {@link dev.tenon.raw.torch.NamesMode} is the switch
 * for named tensors, {@link dev.tenon.raw.torch.Jit} has graphs and schemas, and {@link dev.tenon.raw.torch.Stacks}
 * runs them. The preset {@code org.bytedeco:pytorch} binds the rest of the C++ API, and shares the loaded libraries.
 */
package dev.tenon.raw.torch;
