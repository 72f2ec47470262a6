/** Tensors in files that Python reads and writes: {@code .npy}, {@code .npz}, {@code .safetensors} and JSON. */
package dev.tenon.io;
