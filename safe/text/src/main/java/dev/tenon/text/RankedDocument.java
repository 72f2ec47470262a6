package dev.tenon.text;

import org.jetbrains.annotations.NotNull;

/**
 * A document's relevance to a query. Immutable.
 *
 * @param index the document's index in the list that was ranked
 * @param tokenCount of the query and the document together
 */
public record RankedDocument(
        int index, float score, @NotNull TokenCount tokenCount) {}
