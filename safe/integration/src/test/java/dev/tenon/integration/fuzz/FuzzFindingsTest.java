package dev.tenon.integration.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Replays each fuzz target's seeds, and the inputs in {@code src/test/fuzz} that once broke it. */
class FuzzFindingsTest {
    @ParameterizedTest
    @EnumSource(FuzzTarget.class)
    void readsOrRefusesEachInput(FuzzTarget target, @TempDir Path directory) throws IOException {
        Path file = directory.resolve("input");
        assertThat(target.seeds()).isNotEmpty().allSatisfy(seed -> target.accept(seed, file));
        Path findings = Corpus.projectRoot()
                .resolve("safe/integration/src/test/fuzz")
                .resolve(target.name().toLowerCase(Locale.ROOT));
        assertThat(Corpus.list(findings)).allSatisfy(finding -> target.accept(Files.readAllBytes(finding), file));
    }
}
