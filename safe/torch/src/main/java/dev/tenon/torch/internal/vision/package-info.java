/**
 * torchvision's detection operators. Java kernels compute their geometry: which boxes to keep, and which pixels each
 * result reads. libtorch's own operators then do the arithmetic on the feature maps.
 */
package dev.tenon.torch.internal.vision;
