package dev.tenon.tensorflow;

import dev.tenon.LoadOptions;
import dev.tenon.testing.CorpusCase;
import java.time.Duration;

/** Options that tune briefly. */
final class Tuned {
    private Tuned() {}

    static LoadOptions on(CorpusCase subject) {
        return LoadOptions.defaults().withSample(subject.firstCall().inputs()).withTuningBudget(Duration.ofMillis(100));
    }
}
