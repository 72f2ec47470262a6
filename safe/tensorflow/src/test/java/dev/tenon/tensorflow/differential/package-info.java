/** Compares random graphs with and without the passes. */
package dev.tenon.tensorflow.differential;
