package dev.tenon.samples;

import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.text.Embeddings;
import dev.tenon.text.RankedDocument;
import dev.tenon.text.Reranker;
import dev.tenon.text.TextClassifier;
import dev.tenon.text.TextEmbedder;
import dev.tenon.text.TokenCount;
import dev.tenon.text.Tokenizer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Embedding, reranking, classifying and tokenizing text. */
final class TextModels {
    private TextModels() {}

    static Tensor embed(Path directory) {
        try (TextEmbedder embedder = TextEmbedder.load(directory)) {
            return embedder.embed(List.of("the quick brown fox", "Tenon")); // float32[2, dimension]
        }
    }

    static long countTruncated(TextEmbedder embedder, List<String> texts) {
        Embeddings embeddings = embedder.embedWithTokenCounts(texts);
        return embeddings.tokenCounts().stream().filter(TokenCount::isTruncated).count();
    }

    static String findBest(Path directory, String query, List<String> documents) {
        try (Reranker reranker = Reranker.load(directory)) {
            RankedDocument best = reranker.rank(query, documents).getFirst();
            return documents.get(best.index());
        }
    }

    static String classify(Path directory, String text) {
        try (TextClassifier classifier = TextClassifier.load(directory)) {
            return classifier.classify(text).label();
        }
    }

    static Tensor computeHiddenStates(Path directory, String text) {
        int[] ids = Tokenizer.load(directory).encode(text).ids();
        try (Model model = Model.load(directory)) {
            Tensor inputIds = Tensor.of(ids, 1, ids.length).cast(DType.INT64);
            return model.run(Map.of("input_ids", inputIds)).get("last_hidden_state"); // float32[1, tokens, width]
        }
    }
}
