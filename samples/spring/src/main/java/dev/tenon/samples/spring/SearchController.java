package dev.tenon.samples.spring;

import dev.tenon.Tensor;
import dev.tenon.text.TextEmbedder;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Each request has its own virtual thread, and the embedder merges those that wait into batches. */
@RestController
final class SearchController {
    private final TextEmbedder embedder;
    private final SearchIndex index;

    SearchController(TextEmbedder embedder, SearchIndex index) {
        this.embedder = embedder;
        this.index = index;
    }

    @PostMapping("/embeddings")
    Tensor embed(@RequestBody List<String> texts) {
        return embedder.embed(texts);
    }

    @PostMapping("/documents")
    Map<String, Integer> addDocuments(@RequestBody List<String> texts) {
        return Map.of("documentCount", index.add(texts));
    }

    @GetMapping("/search")
    List<SearchIndex.Hit> search(@RequestParam String query, @RequestParam(defaultValue = "5") int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("limit must be positive, but is " + limit);
        }
        return index.search(query, limit);
    }

    @ExceptionHandler
    ProblemDetail rejectArgument(IllegalArgumentException error) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, error.getMessage());
    }
}
