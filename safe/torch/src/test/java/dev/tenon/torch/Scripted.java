package dev.tenon.torch;

import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;

/** The cases of {@code make_scripted.py}. */
final class Scripted {
    private Scripted() {}

    static CorpusCase named(String name) {
        return CorpusCase.read(Corpus.path("scripted/" + name));
    }
}
