/** Each library behind one interface: Java arrays in, a Java array out, by the fastest way that it documents. */
package dev.tenon.benchmarks.engines;
