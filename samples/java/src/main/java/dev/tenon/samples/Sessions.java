package dev.tenon.samples;

import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Session;
import dev.tenon.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Runs streams and conversations on one loaded model. */
public final class Sessions {
    private Sessions() {}

    static List<Tensor> scoreStream(Model model, List<Tensor> chunks) {
        List<Tensor> scores = new ArrayList<>();
        try (Session session = model.openSession()) {
            for (Tensor chunk : chunks) {
                scores.add(session.run(Map.of("x", chunk)).single());
            }
        }
        return scores;
    }

    static List<Outputs> feedCacheBack(Model model, Tensor first, Tensor second, Tensor keys, Tensor values) {
        // def forward(self, x, past: tuple[Tensor, Tensor]) -> tuple[Tensor, tuple[Tensor, Tensor]]
        try (Session session = model.openSession(Map.of("output.1", "past"))) {
            Outputs prefill = session.run(Map.of("x", first, "past.0", keys, "past.1", values));
            Outputs next = session.run(Map.of("x", second));
            return List.of(prefill, next);
        }
    }

    static long[] generate(Model model, long[] prompt, int tokenCount) {
        long[] tokens = new long[tokenCount];
        try (Session session = model.openSession()) {
            long[] ids = prompt;
            long position = 0;
            for (int i = 0; i < tokenCount; i++) {
                Tensor logits = session.run(Map.of(
                                "input_ids", Tensor.of(ids, 1, ids.length),
                                "cache_position",
                                        Tensor.of(LongStream.range(position, position + ids.length)
                                                .toArray())))
                        .single();
                position += ids.length;
                tokens[i] = findBestToken(logits);
                ids = new long[] {tokens[i]};
            }
        }
        return tokens;
    }

    /** The token with the highest logit at the last position. */
    private static long findBestToken(Tensor logits) {
        long last = logits.dim(1) - 1;
        long best = 0;
        for (long token = 1; token < logits.dim(2); token++) {
            best = logits.getFloat(0, last, token) > logits.getFloat(0, last, best) ? token : best;
        }
        return best;
    }
}
