package dev.tenon.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Paths into the corpus of models and tensor files that Python wrote. */
public final class Corpus {
    private Corpus() {}

    /** The checkout, which the build names in the system property {@code tenon.root}. */
    public static Path projectRoot() {
        return Path.of(Objects.requireNonNull(System.getProperty("tenon.root"), "set -Dtenon.root to the checkout"));
    }

    /** A path below the corpus, such as {@code refused/empty.pt}. */
    public static Path path(String relative) {
        return projectRoot().resolve("safe/testing/corpus").resolve(relative);
    }

    public static CorpusCase tensorflow(String name) {
        return CorpusCase.read(path("tensorflow/" + name));
    }

    public static CorpusCase torch(String name) {
        return CorpusCase.read(path("torch/" + name));
    }

    /** Every case in {@code tensorflow} or {@code torch}, by name. */
    public static List<CorpusCase> cases(String runtime) {
        return list(path(runtime)).stream()
                .filter(directory -> Files.exists(directory.resolve("case.json")))
                .map(CorpusCase::read)
                .toList();
    }

    /** What a directory holds, by name; nothing if it is absent. */
    public static List<Path> list(Path directory) {
        if (!Files.exists(directory)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
