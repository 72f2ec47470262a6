package dev.tenon.langchain4j;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.request.EmbeddingInput;
import dev.langchain4j.model.embedding.request.EmbeddingInputType;
import dev.langchain4j.model.embedding.request.EmbeddingParameter;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.embedding.request.EmbeddingRequestParameters;
import dev.langchain4j.model.embedding.response.EmbeddingResponse;
import dev.langchain4j.model.output.TokenUsage;
import dev.tenon.support.Checks;
import dev.tenon.text.Embeddings;
import dev.tenon.text.TextEmbedder;
import dev.tenon.text.TokenCount;
import java.util.List;
import java.util.Set;
import org.jetbrains.annotations.NotNull;

/**
 * A {@link TextEmbedder} as LangChain4j's embedding model. A request's input type selects the model's query or document
 * prompt. Thread-safe. It doesn't own the embedder, which the caller closes.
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
    public @NotNull EmbeddingResponse doEmbed(@NotNull EmbeddingRequest request) {
        List<String> texts = request.inputs().stream().map(EmbeddingInput::text).toList();
        EmbeddingInputType inputType = request.inputType();
        Embeddings embeddings = inputType == null
                ? embedder.embedWithTokenCounts(texts)
                : embedder.embedWithTokenCounts(
                        texts,
                        inputType == EmbeddingInputType.QUERY ? embedder.queryPrompt() : embedder.documentPrompt());
        return EmbeddingResponse.builder()
                .embeddings(
                        embeddings.getVectors().stream().map(Embedding::from).toList())
                .modelName(modelName())
                .tokenUsage(new TokenUsage(TokenCount.sum(embeddings.tokenCounts())))
                .build();
    }

    @Override
    public @NotNull Set<@NotNull EmbeddingParameter<?>> supportedParameters() {
        return Set.of(EmbeddingRequestParameters.INPUT_TYPE);
    }

    @Override
    public int dimension() {
        return embedder.dimension();
    }

    @Override
    public @NotNull String modelName() {
        return embedder.name();
    }
}
