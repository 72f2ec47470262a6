package dev.tenon.integration.abuse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.ChildJvm;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Damaged files and hostile inputs get a result or an exception from every model of the corpus. */
@Tag("soak")
class AbuseTest {
    @ParameterizedTest
    @CsvSource({
        "tensorflow, DAMAGE",
        "torch, DAMAGE",
        "tensorflow, HOSTILE_INPUTS",
        "torch, HOSTILE_INPUTS",
        "tensorflow_graphs, HOSTILE_INPUTS",
        "scripted, HOSTILE_INPUTS",
        "exported, HOSTILE_INPUTS"
    })
    void theJvmSurvives(String corpus, Abuse.Kind kind) {
        assertThat(faults(corpus, kind)).isEmpty();
    }

    /** Such a file takes intent to make, and what libtorch does with a TorchScript one can't be guarded. */
    @Test
    @EnabledIfSystemProperty(named = "tenon.soak", matches = "true")
    void exportedProgramsSurviveDamageBehindValidChecksums() {
        assertThat(faults("torch", Abuse.Kind.RESEALED_DAMAGE)).noneMatch(fault -> fault.startsWith("torch/export_"));
    }

    private static List<String> faults(String corpus, Abuse.Kind kind) {
        List<String> faults = new ArrayList<>();
        int tried = 0;
        long accepted = 0;
        ChildJvm.Exit exit;
        do {
            exit = ChildJvm.of(Abuse.class)
                    .flags("-Xmx512m")
                    .arguments(corpus, kind, tried)
                    .run();
            List<String> trials = after(Abuse.TRYING, exit);
            assertThat(!trials.isEmpty() || exit.exitCode() == 0).as("%s", exit).isTrue();
            tried += trials.size();
            accepted += after(Abuse.ACCEPTED, exit).size();
            faults.addAll(after(Abuse.FAULT, exit));
            if (exit.exitCode() != 0) {
                faults.add(trials.get(trials.size() - 1) + ": exit code " + exit.exitCode() + ", " + lastWords(exit));
            }
        } while (exit.exitCode() != 0);
        System.out.printf("%s %s: %,d trials, %,d ran, %d faults%n", corpus, kind, tried, accepted, faults.size());
        faults.forEach(System.out::println);
        assertThat(tried).isGreaterThanOrEqualTo(100);
        return faults;
    }

    private static List<String> after(String prefix, ChildJvm.Exit exit) {
        return exit.stdout()
                .lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .toList();
    }

    private static String lastWords(ChildJvm.Exit exit) {
        List<String> errors = exit.stderr().lines().toList();
        return Stream.concat(
                        exit.stdout().lines().filter(line -> line.matches("# +(SIG|C ).*")),
                        errors.stream().skip(Math.max(0, errors.size() - 2)))
                .collect(Collectors.joining(" | "));
    }
}
