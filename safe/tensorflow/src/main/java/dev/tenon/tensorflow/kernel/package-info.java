/** TensorFlow ops whose kernels are Java or Kotlin lambdas. Start at {@link dev.tenon.tensorflow.kernel.CustomOp}. */
package dev.tenon.tensorflow.kernel;
