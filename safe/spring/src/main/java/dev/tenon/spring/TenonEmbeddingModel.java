package dev.tenon.spring;

import dev.tenon.support.Checks;
import dev.tenon.text.Embeddings;
import dev.tenon.text.TextEmbedder;
import dev.tenon.text.TokenCount;
import java.util.List;
import java.util.stream.IntStream;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;
import org.springframework.ai.chat.metadata.DefaultUsage;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.BatchingStrategy;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingOptions;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.embedding.EmbeddingResponseMetadata;

/**
 * A {@link TextEmbedder} as Spring AI's embedding model. Vector stores pass what they index as documents and a query as
 * one string, so those get the model's document and query prompts. Thread-safe. It doesn't own the embedder.
 */
public final class TenonEmbeddingModel implements EmbeddingModel {
    private final TextEmbedder embedder;

    private TenonEmbeddingModel(TextEmbedder embedder) {
        this.embedder = embedder;
    }

    /** Wraps an open embedder. */
    public static @NotNull TenonEmbeddingModel of(@NotNull TextEmbedder embedder) {
        return new TenonEmbeddingModel(Checks.requireNonNull(embedder, "embedder"));
    }

    @Override
    public @NotNull EmbeddingResponse call(@NotNull EmbeddingRequest request) {
        checkDimensions(request.getOptions());
        Embeddings embeddings = embedder.embedWithTokenCounts(request.getInstructions());
        return new EmbeddingResponse(
                IntStream.range(0, embeddings.tokenCounts().size())
                        .mapToObj(index -> new Embedding(embeddings.getVector(index), index))
                        .toList(),
                new EmbeddingResponseMetadata(
                        embedder.name(), new DefaultUsage(TokenCount.sum(embeddings.tokenCounts()), 0)));
    }

    @Override
    public float @NotNull [] embed(@NotNull String query) {
        return embedder.embedQuery(query);
    }

    @Override
    public float @NotNull [] embed(@NotNull Document document) {
        return embedDocuments(List.of(document)).getFirst();
    }

    /** Doesn't use {@code batchingStrategy}: the embedder forms its own batches, and truncates a long document. */
    @Override
    public @NotNull List<float @NotNull []> embed(
            @NotNull List<@NotNull Document> documents,
            @Nullable EmbeddingOptions options,
            @NotNull BatchingStrategy batchingStrategy) {
        checkDimensions(options);
        return embedDocuments(documents);
    }

    @Override
    public int dimensions() {
        return embedder.dimension();
    }

    private List<float[]> embedDocuments(List<Document> documents) {
        List<String> texts = documents.stream()
                .map(document -> Checks.requireNonNull(document.getText(), "the text of document " + document.getId()))
                .toList();
        return embedder.embedWithTokenCounts(texts, embedder.documentPrompt()).getVectors();
    }

    private void checkDimensions(@Nullable EmbeddingOptions options) {
        Integer requested = options == null ? null : options.getDimensions();
        if (requested != null && requested != embedder.dimension()) {
            throw new IllegalArgumentException(
                    "options has " + requested + " dimensions, but the model's vectors have " + embedder.dimension());
        }
    }
}
