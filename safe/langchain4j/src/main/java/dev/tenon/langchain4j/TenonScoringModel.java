package dev.tenon.langchain4j;

import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.model.output.TokenUsage;
import dev.langchain4j.model.scoring.ScoringModel;
import dev.tenon.support.Checks;
import dev.tenon.text.RankedDocument;
import dev.tenon.text.Reranker;
import dev.tenon.text.TokenCount;
import java.util.Comparator;
import java.util.List;
import org.jetbrains.annotations.NotNull;

/** A {@link Reranker} as LangChain4j's scoring model. Thread-safe. It doesn't own the reranker, which the caller closes. */
public final class TenonScoringModel implements ScoringModel {
    private final Reranker reranker;

    private TenonScoringModel(Reranker reranker) {
        this.reranker = reranker;
    }

    /** Wraps an open reranker. */
    public static @NotNull TenonScoringModel of(@NotNull Reranker reranker) {
        return new TenonScoringModel(Checks.requireNonNull(reranker, "reranker"));
    }

    @Override
    public @NotNull Response<@NotNull List<@NotNull Double>> scoreAll(
            @NotNull List<@NotNull TextSegment> segments, @NotNull String query) {
        List<RankedDocument> ranked =
                reranker.rank(query, segments.stream().map(TextSegment::text).toList());
        List<Double> scores = ranked.stream()
                .sorted(Comparator.comparingInt(RankedDocument::index))
                .map(document -> (double) document.score())
                .toList();
        int tokenCount =
                TokenCount.sum(ranked.stream().map(RankedDocument::tokenCount).toList());
        return Response.from(scores, new TokenUsage(tokenCount));
    }
}
