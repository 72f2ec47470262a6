/** Character classes, normalization and regular expressions as Python's {@code tokenizers} package applies them. */
package dev.tenon.text.internal.unicode;
