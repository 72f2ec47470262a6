/** Lets another of Tenon's modules build a graph of ATen operators and run it as a model. Not for applications. */
package dev.tenon.torch.graph;
