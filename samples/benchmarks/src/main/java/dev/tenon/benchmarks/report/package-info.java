/** Runs the benchmarks, and writes their tables and chart into the manual. */
package dev.tenon.benchmarks.report;
