/** The executable form of each operator: it divides the work into tasks, and calls the kernels. */
package dev.tenon.executor.step;
