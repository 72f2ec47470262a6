/** Checks an eager op in Java, and runs it in one crossing. */
package dev.tenon.tensorflow.internal.eager;
