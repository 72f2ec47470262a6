package dev.tenon.torch;

import dev.tenon.LoadOptions;
import dev.tenon.ModelFormat;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TorchScriptCorpusTest {
    static Stream<CorpusCase> cases() {
        return Stream.of("torch", "scripted")
                .flatMap(directory -> Corpus.cases(directory).stream())
                .filter(subject -> subject.format() == ModelFormat.TORCHSCRIPT);
    }

    /** A sample can't hold a None. */
    static Stream<CorpusCase> withSamples() {
        return cases().filter(subject -> subject.firstCall().runOptions().none().isEmpty());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matchesPython(CorpusCase subject) {
        CorpusRunner.check(subject, LoadOptions.defaults());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matchesPythonWithoutRewrites(CorpusCase subject) {
        CorpusRunner.check(subject, LoadOptions.defaults().withRewrites(false));
    }

    @ParameterizedTest
    @MethodSource("withSamples")
    void matchesPythonAfterTuning(CorpusCase subject) {
        CorpusRunner.check(
                subject,
                LoadOptions.defaults()
                        .withSample(subject.firstCall().inputs())
                        .withTuningBudget(Duration.ofMillis(30)));
    }
}
