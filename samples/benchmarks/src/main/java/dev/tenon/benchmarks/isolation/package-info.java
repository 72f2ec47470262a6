/** The cost of process isolation. */
package dev.tenon.benchmarks.isolation;
