/** The files that sentence-transformers adds to a directory, and the layers that they describe. */
package dev.tenon.text.internal.sentence;
