package dev.tenon.samples;

import dev.tenon.text.TextEmbedder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Searches the lines of a file by meaning: {@code SemanticSearch MODEL_DIRECTORY FILE QUERY}. */
public final class SemanticSearch {
    private final TextEmbedder embedder;
    private final List<String> documents;
    private final float[] vectors;

    /** A document and its cosine similarity to a query. */
    record Hit(String document, double similarity) {}

    /** Embeds the documents once. The caller keeps {@code embedder} open while it searches. */
    SemanticSearch(TextEmbedder embedder, List<String> documents) {
        this.embedder = embedder;
        this.documents = List.copyOf(documents);
        vectors = embedder.embedDocuments(documents).toFloatArray();
    }

    /** Prints the five best lines. */
    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 3) {
            System.err.println("Usage: SemanticSearch MODEL_DIRECTORY FILE QUERY");
            System.exit(2);
        }
        List<String> lines = Files.readAllLines(Path.of(arguments[1])).stream()
                .filter(line -> !line.isBlank())
                .toList();
        try (TextEmbedder embedder = TextEmbedder.load(Path.of(arguments[0]))) {
            for (Hit hit : new SemanticSearch(embedder, lines).search(arguments[2], 5)) {
                System.out.printf(
                        Locale.ROOT,
                        "%.3f  %s%n",
                        hit.similarity(),
                        hit.document().replaceAll("\\p{Cc}", " "));
            }
        }
    }

    /** The {@code limit} documents that are most similar to {@code query}, the best first. */
    List<Hit> search(String query, int limit) {
        float[] queryVector = embedder.embedQuery(query);
        return IntStream.range(0, documents.size())
                .mapToObj(index -> new Hit(documents.get(index), computeCosine(queryVector, index)))
                .sorted(Comparator.comparingDouble(Hit::similarity).reversed())
                .limit(limit)
                .toList();
    }

    private double computeCosine(float[] query, int documentIndex) {
        double product = 0;
        double querySquares = 0;
        double documentSquares = 0;
        for (int i = 0; i < query.length; i++) {
            double value = vectors[documentIndex * query.length + i];
            product += value * query[i];
            querySquares += query[i] * query[i];
            documentSquares += value * value;
        }
        return product / Math.max(Math.sqrt(querySquares * documentSquares), Double.MIN_NORMAL);
    }
}
