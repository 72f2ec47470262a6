package dev.tenon.samples;

import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.Tensor;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** Calls TorchScript methods that take more than plain tensors. */
public final class TorchScript {
    private TorchScript() {}

    static long[] nested(Model model) {
        // def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]
        Outputs outputs = model.run(Map.of(
                "batch.ids", Tensor.of(new long[] {3, 19}),
                "batch.dense", Tensor.of(new float[] {0.1f, 0.2f, 0.3f, 0.4f, 0.5f, 0.6f}, 2, 3)));
        long[] labels = outputs.get("output.label").toLongArray();
        return labels;
    }

    static Outputs optional(Model model, Tensor x) {
        // def forward(self, x, bias: Optional[Tensor] = None, scale: float = 2.0, limit: Optional[int] = 3)
        RunOptions noLimit = RunOptions.defaults().withNone(List.of("limit"));
        Outputs outputs = model.run(Map.of("x", x, "scale", Tensor.scalar(0.5)), noLimit);
        return outputs;
    }

    static List<String> labels(Model model) {
        byte[] file = model.extraFiles().getOrDefault("labels.txt", new byte[0]);
        List<String> labels = new String(file, StandardCharsets.UTF_8).lines().toList();
        return labels;
    }
}
