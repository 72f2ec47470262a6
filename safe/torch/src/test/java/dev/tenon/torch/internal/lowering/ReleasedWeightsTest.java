package dev.tenon.torch.internal.lowering;

import static dev.tenon.torch.internal.lowering.LoweredGraph.createRandom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedModel;
import dev.tenon.Backend.LoadedSession;
import dev.tenon.LoadOptions;
import dev.tenon.Tensor;
import dev.tenon.Tolerance;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The first call packs a weight and releases its original, which a later call reads in another way. */
@EnabledIf("dev.tenon.executor.Executor#isSupported")
class ReleasedWeightsTest {
    private static final Tensor ONE_ROW = createRandom(1, 1, 256);
    private static final Tensor MANY_ROWS = createRandom(1, 256, 256);

    /** What calls of more than one row do with the weight. */
    enum Reader {
        KERNEL,
        TRANSPOSED_LAYER,
        FOLDED_OPERATOR,
        FOREIGN_OPERATOR,
        LIBTORCH;

        Value apply(Builder build, Value input, Value weight) {
            return switch (this) {
                case KERNEL -> build.call("aten::mul.Tensor", input, weight);
                case TRANSPOSED_LAYER -> build.call("aten::matmul", input, weight);
                case FOLDED_OPERATOR -> {
                    Value shifted = build.call("aten::add.Scalar", weight, build.call("aten::size.int", input, 0L));
                    yield build.call("aten::mul.Tensor", input, shifted);
                }
                case FOREIGN_OPERATOR ->
                    build.call("aten::atan2", build.call("aten::select.int", input, 0L, 0L), weight);
                case LIBTORCH -> build.call("aten::matmul", build.call("aten::rot90", input), weight);
            };
        }
    }

    private static LoweredGraph createGraph(Reader reader) {
        return new LoweredGraph((build, inputs) -> {
            Value input = inputs.getFirst();
            Value weight = build.constant(createRandom(0.1, 256, 256));
            return build.choose(
                    build.call("aten::eq.int", build.call("aten::size.int", input, 0L), 1L),
                    side -> side.call("aten::linear", input, weight),
                    side -> reader.apply(side, input, weight));
        });
    }

    private static void assertMatchesLibtorch(LoweredGraph graph, Executable function, Tensor input) {
        Tensor expected =
                graph.run(LoadOptions.defaults().withRewrites(false), input).output();
        Tensor actual = function.run(new Arguments(new Tensor[] {input}, Map.of(), Set.of()), 2, Cancellation.NEVER)
                .values()[0];
        assertThat(Tolerance.ROUNDING.holds(expected, actual)).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void aLaterPlanReadsTheValues(Reader reader) {
        LoweredGraph graph = createGraph(reader);
        try (LoadedModel model = graph.open(LoadOptions.defaults(), 1)) {
            Executable function = model.functions().getFirst();
            assertMatchesLibtorch(graph, function, ONE_ROW);
            assertThat(function.plan().rewrites().toString())
                    .contains("prepared plans")
                    .doesNotContain("no prepared");
            for (Tensor input : List.of(MANY_ROWS, ONE_ROW, MANY_ROWS)) {
                assertMatchesLibtorch(graph, function, input);
            }
        }
    }

    @Test
    void aSessionReadsTheValues() {
        LoweredGraph graph = createGraph(Reader.KERNEL);
        try (LoadedModel model = graph.open(LoadOptions.defaults(), 1)) {
            assertMatchesLibtorch(graph, model.functions().getFirst(), ONE_ROW);
            try (LoadedSession session = model.openSession(Map.of())) {
                assertMatchesLibtorch(graph, session.functions().getFirst(), ONE_ROW);
            }
        }
    }
}
