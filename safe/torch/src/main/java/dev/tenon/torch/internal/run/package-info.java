/** Runs a graph from either format: flat names in, guards, time-outs, plans, flat names out. */
package dev.tenon.torch.internal.run;
