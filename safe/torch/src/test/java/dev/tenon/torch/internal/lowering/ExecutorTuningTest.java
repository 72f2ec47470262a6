package dev.tenon.torch.internal.lowering;

import static dev.tenon.torch.internal.lowering.LoweredGraph.createRandom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Candidate;
import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedModel;
import dev.tenon.Backend.Tuning;
import dev.tenon.LoadOptions;
import dev.tenon.Plan;
import dev.tenon.Tenon;
import dev.tenon.Tensor;
import dev.tenon.Tolerance;
import dev.tenon.scheduler.Cancellation;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledIf("dev.tenon.executor.Executor#isSupported")
class ExecutorTuningTest {
    private static final Tensor SAMPLE = createRandom(1, 4, 64, 8, 8);
    private static final Tensor OTHER_SHAPE = createRandom(1, 3, 64, 8, 8);
    private static final LoweredGraph CONVOLUTION = new LoweredGraph((build, inputs) -> build.call(
            "aten::conv2d",
            inputs.getFirst(),
            createRandom(0.1, 64, 64, 3, 3),
            null,
            List.of(1L, 1L),
            List.of(1L, 1L)));

    private static Arguments toArguments(Tensor input) {
        return new Arguments(new Tensor[] {input}, Map.of(), Set.of());
    }

    /** The algorithms round differently, so the bits of a result show which one ran. */
    @ParameterizedTest
    @ValueSource(strings = {"prepared", "prepared, 4 x 4 Winograd tiles", "rewritten"})
    void theSelectedPlanRunsTheShapesOfTheSampleAndTheDefaultRunsOthers(String name) {
        long usedBytes = Tenon.usage().nativeBytes();
        try (LoadedModel model = CONVOLUTION.open(LoadOptions.defaults().withSample(Map.of("x0", SAMPLE)), 1)) {
            Executable function = model.functions().getFirst();
            Tensor selected;
            try (Tuning tuning = Objects.requireNonNull(function.openTuning(toArguments(SAMPLE), 2))) {
                Candidate candidate = tuning.candidates().stream()
                        .filter(other -> other.name().equals(name))
                        .findFirst()
                        .orElseThrow();
                selected = candidate.run().values()[0];
                candidate.select(new Plan(name, "a test", candidate.rewrites(), List.of()));
            }
            Tensor byDefault = CONVOLUTION.run(LoadOptions.defaults(), SAMPLE).output();
            assertThat(Tolerance.ROUNDING.holds(byDefault, selected)).isTrue();
            assertThat(selected.equals(byDefault)).isEqualTo(name.equals("prepared"));
            assertThat(function.run(toArguments(SAMPLE), 2, Cancellation.NEVER).values()[0])
                    .isEqualTo(selected);
            assertThat(function.run(toArguments(OTHER_SHAPE), 2, Cancellation.NEVER)
                            .values()[0])
                    .isEqualTo(
                            CONVOLUTION.run(LoadOptions.defaults(), OTHER_SHAPE).output());
        }
        assertThat(Tenon.usage().nativeBytes()).isEqualTo(usedBytes);
    }
}
