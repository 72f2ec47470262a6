package dev.tenon.text;

import dev.tenon.text.internal.json.Settings;
import java.util.stream.IntStream;

/** Turns a classifier's logits into scores, as the {@code text-classification} pipeline of transformers does. */
enum ScoreFunction {
    NONE,
    SIGMOID,
    SOFTMAX;

    static ScoreFunction read(Settings config, int labelCount) {
        return switch (config.getString("problem_type", "single_label_classification")) {
            case "regression" -> NONE;
            case "multi_label_classification" -> SIGMOID;
            case "single_label_classification" -> labelCount == 1 ? SIGMOID : SOFTMAX;
            default -> throw config.createUnsupportedError("problem_type", "read the logits with Model.load");
        };
    }

    /** Replaces the logits. */
    void apply(float[] logits) {
        if (this == NONE) {
            return;
        }
        double maximum = IntStream.range(0, logits.length)
                .mapToDouble(i -> logits[i])
                .max()
                .orElseThrow();
        double sum = IntStream.range(0, logits.length)
                .mapToDouble(i -> Math.exp(logits[i] - maximum))
                .sum();
        for (int i = 0; i < logits.length; i++) {
            logits[i] =
                    (float) (this == SOFTMAX ? Math.exp(logits[i] - maximum) / sum : 1 / (1 + Math.exp(-logits[i])));
        }
    }
}
