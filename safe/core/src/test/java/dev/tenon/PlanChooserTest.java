package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Backend.Candidate;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Tuning;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlanChooserTest {
    private final List<Plan> selected = new ArrayList<>();

    /** A plan whose output is {@code value}, where the saved graph's is 1. */
    private Candidate createCandidate(String name, float value) {
        return new Candidate() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public List<String> rewrites() {
                return List.of();
            }

            @Override
            public Results run() {
                return new Results(List.of("y"), new Tensor[] {Tensor.scalar(value)});
            }

            @Override
            public void select(Plan plan) {
                selected.add(plan);
            }
        };
    }

    private Plan choose(Candidate... candidates) {
        new PlanChooser(LoadOptions.defaults()).choose(new Tuning() {
            @Override
            public Candidate savedGraph() {
                return createCandidate("saved", 1);
            }

            @Override
            public List<Candidate> candidates() {
                return List.of(candidates);
            }

            @Override
            public void close() {}
        });
        assertThat(selected).hasSize(1);
        return selected.getFirst();
    }

    private static List<String> listRuledOut(Plan plan) {
        return plan.trials().stream()
                .filter(trial -> trial.time() == null)
                .map(Plan.Trial::name)
                .toList();
    }

    @Test
    void aDefaultThatRoundsPastTheToleranceStaysEligibleAndSetsTheLimit() {
        Plan plan = choose(
                createCandidate("default", 1.001f), createCandidate("near", 0.9985f), createCandidate("far", 1.003f));
        assertThat(listRuledOut(plan)).containsExactly("far");
    }

    @Test
    void anExactDefaultHoldsOthersToTheTolerance() {
        Plan plan = choose(
                createCandidate("default", 1), createCandidate("far", 1.0002f), createCandidate("NaN", Float.NaN));
        assertThat(listRuledOut(plan)).containsExactly("far", "NaN");
        assertThat(plan.name()).isEqualTo("default");
    }

    @Test
    void aWrongDefaultIsRuledOut() {
        assertThat(choose(createCandidate("default", 1.2f), createCandidate("far", 1.01f))
                        .name())
                .isEqualTo("saved");
    }
}
