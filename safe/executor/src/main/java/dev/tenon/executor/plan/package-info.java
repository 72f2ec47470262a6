/** Turns the graph of one call into a plan: its passes, its memory layout, and the loop that runs its steps. */
package dev.tenon.executor.plan;
