/** Conversions between the raw binding's pointers and the safe API's values, for code that uses both. */
package dev.tenon.tensorflow.interop;
