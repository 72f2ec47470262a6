package dev.tenon.samples;

import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.serving.Batcher;
import dev.tenon.serving.ModelSlot;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Batching requests, and replacing a model while it serves. */
final class Serving {
    private Serving() {}

    static List<Outputs> batch(Path path, List<Map<String, Tensor>> requests) {
        try (Model model = Model.load(path);
                Batcher batcher = Batcher.open(model.defaultFunction())) {
            List<CompletableFuture<Outputs>> results =
                    requests.stream().map(batcher::submit).toList();
            return results.stream().map(CompletableFuture::join).toList();
        }
    }

    static List<Outputs> swap(Path version1, Path version2, Map<String, Tensor> inputs) {
        try (ModelSlot slot = ModelSlot.open(version1);
                Batcher batcher = Batcher.open(slot)) {
            Outputs before = batcher.run(inputs);
            slot.swap(version2); // throws if version2 is refused, and version1 serves on
            Outputs after = batcher.run(inputs);
            return List.of(before, after);
        }
    }
}
