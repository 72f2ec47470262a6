package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CorpusTest {
    private static final Set<String> STATEFUL = Set.of("counter", "train_and_predict");

    static List<CorpusCase> cases() {
        return Corpus.cases("tensorflow");
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matchesPython(CorpusCase subject) {
        for (Engine engine : Engine.values()) {
            engine.run(() -> CorpusRunner.check(subject, LoadOptions.defaults()));
        }
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matchesPythonWithoutRewrites(CorpusCase subject) {
        CorpusRunner.check(subject, LoadOptions.defaults().withRewrites(false));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matchesPythonAfterTuningOnItsFirstCall(CorpusCase subject) {
        CorpusRunner.check(subject, Tuned.on(subject));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void isFrozenUnlessItHasState(CorpusCase subject) {
        String expected = STATEFUL.contains(subject.directory().getFileName().toString()) ? "as saved" : "frozen";
        try (Model model = subject.load()) {
            for (ModelFunction function : model.functions()) {
                assertThat(function.plan().name().replace("prepared", "frozen"))
                        .as(function.plan().reason())
                        .isEqualTo(expected);
            }
        }
    }
}
