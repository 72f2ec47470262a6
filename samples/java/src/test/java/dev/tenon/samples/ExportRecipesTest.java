package dev.tenon.samples;

import dev.tenon.LoadOptions;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the files that the manual's export recipes saved. */
class ExportRecipesTest {
    static List<CorpusCase> recipes() {
        return Corpus.cases("recipes");
    }

    @ParameterizedTest
    @MethodSource("recipes")
    void matchesPython(CorpusCase recipe) {
        CorpusRunner.check(recipe, LoadOptions.defaults());
    }
}
