package dev.tenon.samples.spring;

import dev.tenon.Tensor;
import dev.tenon.text.TextEmbedder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.springframework.stereotype.Component;

/** Documents and their vectors in memory, searched exhaustively. Thread-safe. */
@Component
final class SearchIndex {
    private final TextEmbedder embedder;
    private final Map<String, float[]> vectorsByText = new ConcurrentHashMap<>();

    /** A document and its cosine similarity to a query. */
    record Hit(String text, double similarity) {}

    SearchIndex(TextEmbedder embedder) {
        this.embedder = embedder;
    }

    /** Returns the number of documents in the index. */
    int add(List<String> texts) {
        Tensor vectors = embedder.embedDocuments(texts);
        for (int row = 0; row < texts.size(); row++) {
            vectorsByText.put(texts.get(row), vectors.slice(row, row + 1L).toFloatArray());
        }
        return vectorsByText.size();
    }

    List<Hit> search(String query, int limit) {
        float[] queryVector = embedder.embedQuery(query);
        return vectorsByText.entrySet().stream()
                .map(entry -> new Hit(entry.getKey(), computeCosine(queryVector, entry.getValue())))
                .sorted(Comparator.comparingDouble(Hit::similarity).reversed())
                .limit(limit)
                .toList();
    }

    private static double computeCosine(float[] first, float[] second) {
        return multiply(first, second)
                / Math.max(Math.sqrt(multiply(first, first) * multiply(second, second)), Double.MIN_NORMAL);
    }

    private static double multiply(float[] first, float[] second) {
        return IntStream.range(0, first.length)
                .mapToDouble(i -> first[i] * second[i])
                .sum();
    }
}
