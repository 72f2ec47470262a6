/** Scoring DataFrames: the examples of the manual, and the benchmark. */
package dev.tenon.samples.spark;
