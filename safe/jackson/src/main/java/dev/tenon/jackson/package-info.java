/** A Jackson module for tensors and outputs, in the JSON form of {@link dev.tenon.io.TensorJson}. */
package dev.tenon.jackson;
