/** The blocks that all architectures share, and the two layouts in which they skip a batch's padding. */
package dev.tenon.text.internal.graph;
