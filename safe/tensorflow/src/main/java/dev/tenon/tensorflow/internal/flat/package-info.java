/**
 * One signature as a flat, immutable graph: calls inlined and variables frozen. {@code Flattener} makes it from a
 * GraphDef, the {@code rewrite} package changes it, and {@code GraphWriter} makes a GraphDef again. For one thread.
 */
package dev.tenon.tensorflow.internal.flat;
