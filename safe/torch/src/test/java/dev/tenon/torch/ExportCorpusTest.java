package dev.tenon.torch;

import dev.tenon.LoadOptions;
import dev.tenon.ModelFormat;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExportCorpusTest {
    static Stream<CorpusCase> cases() {
        return Stream.concat(Corpus.cases("torch").stream(), Corpus.cases("exported").stream())
                .filter(subject -> subject.format() == ModelFormat.PT2);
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
