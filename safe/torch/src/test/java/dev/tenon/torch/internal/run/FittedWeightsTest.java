package dev.tenon.torch.internal.run;

import static dev.tenon.testing.TensorAssertions.assertClose;
import static dev.tenon.torch.internal.rewrite.Rewritten.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.testing.LeakCheck;
import dev.tenon.testing.Soak;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.rewrite.FitConvolutions;
import dev.tenon.torch.internal.rewrite.FunctionGraph;
import dev.tenon.torch.internal.rewrite.TorchPipeline;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** No CPU has one layout for 48 filters in a group, so these convolutions are packed by their calls. */
class FittedWeightsTest {
    private static final List<Tensor> IMAGES =
            List.of(random(1, 8, 12, 12), random(4, 8, 6, 6), random(1, 8, 5, 30), random(1, 8, 80, 80));

    private static Graph network() {
        Graph graph = Graph.create();
        Builder build = Builder.atEndOf(graph.block());
        Value image = graph.block().addInput(TorchType.TENSOR);
        Value first = build.call("aten::tanh", build.call("aten::conv2d", image, random(48, 8, 3, 3), random(48)));
        Value second = build.call("aten::conv2d", first, random(48, 48, 3, 3), null, List.of(1L, 1L), List.of(1L, 1L));
        Value sum = build.call("aten::tanh", build.call("aten::add.Tensor", second, first));
        Value row = build.call("aten::flatten.using_ints", sum, 2L);
        graph.block()
                .addOutput(build.call(
                        "aten::conv1d", row, random(96, 24, 3), null, List.of(1L), List.of(2L), List.of(2L), 2L));
        return graph;
    }

    private static Graph rewritten() {
        Graph graph = network();
        TorchPipeline.of(LoadOptions.defaults()).run(List.of(new FunctionGraph(graph, false, Map.of())));
        return graph;
    }

    private static Tensor run(Engine engine, Tensor image, int threads) {
        return (Tensor) engine.run(new StackWriter(1).add(image), threads, Cancellation.NEVER)
                .values()
                .get(0);
    }

    @Test
    void callersThatKeepChangingShapesAndThreadsGetThePlainResults() {
        try (Engine plain = new Engine(network(), false, false);
                Engine fitted = new Engine(rewritten(), false, true)) {
            List<Tensor> expected =
                    IMAGES.stream().map(image -> run(plain, image, 1)).toList();

            IntStream.range(0, 96).parallel().forEach(call -> {
                int which = call / 6 % IMAGES.size();
                assertClose(run(fitted, IMAGES.get(which), 1 + call / 3 % 2), expected.get(which), 1e-3, 1e-3);
            });
        }
    }

    @Test
    void aCallThatFailsWhileItPacksLeavesTheNextOnesRight() {
        try (Engine plain = new Engine(network(), false, false);
                Engine fitted = new Engine(rewritten(), false, true)) {
            for (int i = 0; i < 3; i++) {
                assertThatThrownBy(() -> run(fitted, random(1, 8, 2, 2), 1)).isInstanceOf(TenonException.class);
            }
            for (int i = 0; i < 3; i++) {
                assertClose(run(fitted, IMAGES.get(0), 1), run(plain, IMAGES.get(0), 1), 1e-3, 1e-3);
            }
        }
    }

    @Test
    void packedWeightsCountAsNativeBytesUntilTheyAreFreed() {
        long before = Tenon.usage().nativeBytes();
        try (Engine fitted = new Engine(rewritten(), false, true)) {
            run(fitted, IMAGES.get(0), 1);
            run(fitted, IMAGES.get(0), 1);

            assertThat(Tenon.usage().nativeBytes() - before)
                    .isEqualTo(Float.BYTES * (48 * 8 * 9 + 48 * 48 * 9 + 96 * 24 * 3));
        }
        assertThat(Tenon.usage().nativeBytes()).isEqualTo(before);
    }

    @Test
    void weightsAreKeptOnlyWhenAskedAndForSmallImages() {
        try (Graph graph = rewritten()) {
            assertThat(FitConvolutions.apply(graph)).isTrue();
            try (Routine routine = graph.compile()) {
                assertThat(keptAfter(routine, IMAGES.get(0), true)).isEqualTo(3L);
                assertThat(keptAfter(routine, IMAGES.get(0), false)).isEqualTo(0L);
                assertThat(keptAfter(routine, IMAGES.get(3), true)).isEqualTo(0L);
            }
        }
    }

    @Test
    @Tag("soak")
    void replacedWeightsAreFreed() {
        System.out.print(LeakCheck.jvm(Repacking.class).run().assertSuccess().stdout());
    }

    @Test
    @Tag("soak")
    void memoryLevelsOffUnderCallsOfRandomSizes() {
        System.out.print(LeakCheck.jvm(RandomSizes.class).run().assertSuccess().stdout());
    }

    static final class RandomSizes {
        public static void main(String[] arguments) {
            Random sizes = new Random(0);
            try (Engine fitted = new Engine(rewritten(), false, true)) {
                // oneDNN's cache of kernels is full after 1,200 calls, and its fragmentation stops growing after
                // 20,000.
                int warmUpCount = Soak.rounds(1_200, 25_000);
                long maxGrowth = Soak.rounds(32 << 20, 10_000_000);
                LeakCheck.assertFlat("calls of random sizes", warmUpCount, Soak.rounds(800, 50_000), maxGrowth, _ -> {
                    Tensor image = Tensor.zeros(DType.FLOAT32, 1, 8, 3 + sizes.nextInt(40), 3 + sizes.nextInt(40));
                    run(fitted, image, 1);
                });
            }
        }
    }

    static final class Repacking {
        public static void main(String[] arguments) {
            try (Engine fitted = new Engine(rewritten(), false, true)) {
                LeakCheck.assertFlat(
                        "calls that change shape after every third",
                        Soak.rounds(1_500, 100_000),
                        call -> run(fitted, IMAGES.get(call / 3 % 3), 1));
            }
        }
    }

    private static Object keptAfter(Routine routine, Tensor image, boolean fills) {
        try (Handle kept = Handle.of(new Boxed.Dict(TorchType.INT, TorchType.TENSOR, List.of()))) {
            routine.call(new StackWriter(3).add(image).add(kept).add(fills), 0, 1);
            return Operator.named("aten::len.Dict_int").get(kept);
        }
    }
}
