/** The glue under the safe API: each method does in one crossing what would take many calls of the C API. */
package dev.tenon.raw.tensorflow.internal;
