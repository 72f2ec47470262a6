/** Changes to a frozen graph that make it faster and leave its results alone. */
package dev.tenon.torch.internal.rewrite;
