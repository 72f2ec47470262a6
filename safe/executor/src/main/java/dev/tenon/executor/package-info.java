/**
 * Runs a model's layers from plans that are prepared for each set of input shapes, on kernels that it generates for the
 * CPU. For the back ends, which describe their graphs to it and keep whatever it does not cover.
 */
package dev.tenon.executor;
