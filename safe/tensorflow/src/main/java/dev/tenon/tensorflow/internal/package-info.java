/** What models, eager ops and kernels share: loading, statuses, buffers and the copying of tensors. */
package dev.tenon.tensorflow.internal;
