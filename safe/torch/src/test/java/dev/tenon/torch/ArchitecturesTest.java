package dev.tenon.torch;

import dev.tenon.LoadOptions;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a directory of cases that are too large for the project, such as those of {@code make_architectures.py}. */
@EnabledIfSystemProperty(named = ArchitecturesTest.DIRECTORY, matches = ".+")
class ArchitecturesTest {
    static final String DIRECTORY = "tenon.architectures";

    static Stream<CorpusCase> cases() {
        Path directory = Corpus.projectRoot().resolve(System.getProperty(DIRECTORY));
        return Corpus.list(directory).stream().map(CorpusCase::read);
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
}
