package dev.tenon.torch.internal.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedModel;
import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.run.GraphStatistics;
import dev.tenon.torch.internal.run.PreparedModel;
import dev.tenon.torch.internal.run.Program;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares seeded random graphs with and without passes. {@code -Dtenon.randomGraphs=N} sets the number of seeds, and {@code -Dtenon.firstSeed=N} the first. */
class RandomGraphsTest {
    private static final int SEED_COUNT = Integer.getInteger("tenon.randomGraphs", 200);
    private static final int FIRST_SEED = Integer.getInteger("tenon.firstSeed", 0);
    private static final long[][] SHAPES = {
        {2, 4, 7, 7},
        {1, 3, 10, 9},
        {1, 1, 40, 40},
        {2, 6, 5, 4},
        {4, 4, 4},
        {2, 4, 9},
        {4, 4},
        {1, 6},
        {2, 4, 1, 1},
        {1, 4, 1, 5},
        {2, 3, 1}
    };

    /** Maps of standard normal values. Normal values alone hide most faults. */
    private enum Distribution {
        NORMAL(value -> value),
        CONSTANT(_ -> 1),
        LOW_CONTRAST(value -> value > 2 ? 99.9 : 100),
        LARGE(value -> value * 1e15),
        DENORMAL(value -> value * 1e-40),
        SOME_NAN(value -> value > 2 ? Double.NaN : value),
        SOME_INFINITE(value -> Math.abs(value) > 2.2 ? value * Double.POSITIVE_INFINITY : value);

        @SuppressWarnings("ImmutableEnumChecker") // stateless lambdas
        private final DoubleUnaryOperator map;

        Distribution(DoubleUnaryOperator map) {
            this.map = map;
        }

        /** @param relativeNoise the size of a perturbation of each value, relative to it or to a bias of 1 */
        Tensor sample(long[] shape, double relativeNoise, int noiseSeed) {
            float[] values = Rewritten.random(shape).toFloatArray();
            Random noise = new Random(noiseSeed);
            for (int i = 0; i < values.length; i++) {
                double value = map.applyAsDouble(values[i]);
                values[i] = (float) (value
                        + relativeNoise
                                * noise.nextGaussian()
                                * (Double.isFinite(value) ? Math.max(Math.abs(value), 1) : 0));
            }
            return Tensor.wrap(values, shape);
        }
    }

    @Test
    void passesPreserveTheResultsOfRandomGraphs() {
        Set<Class<?>> appliedPasses = new HashSet<>();
        assertAll(IntStream.range(FIRST_SEED, FIRST_SEED + SEED_COUNT).mapToObj(seed -> () -> {
            try (Handles handles = new Handles()) {
                checkModel(seed, handles, appliedPasses);
            }
        }));
        assertThat(appliedPasses)
                .contains(
                        DropNoOps.class,
                        FoldConstants.class,
                        GruAsLoop.class,
                        FindLinears.class,
                        FoldBatchNorm.class,
                        StackRows.class,
                        InPlaceActivations.class,
                        ChooseLayouts.class,
                        RowsAsVectors.class,
                        FuseEpilogues.class,
                        PrepackConvolutions.class,
                        PrepackLinears.class);
    }

    /** A model has two functions, which share weights: one with an enforced input rank, and one without. */
    private static void checkModel(int seed, Handles handles, Set<Class<?>> appliedPasses) {
        Random random = createRandom(seed);
        long[] shape = SHAPES[seed % SHAPES.length];
        RandomGraph generator = new RandomGraph(random, handles);
        try (Graph ranked = generator.generate(Rewritten.random(shape), 2 + random.nextInt(7));
                Graph unranked = generator.generate(Rewritten.random(shape), 2 + random.nextInt(7));
                Graph savedRanked = ranked.copy();
                Graph savedUnranked = unranked.copy()) {
            // Small layers go to OpenBLAS by default, so every other model is made to use oneDNN.
            TorchPipeline defaults = TorchPipeline.of(LoadOptions.defaults());
            (random.nextBoolean() ? defaults : defaults.withBlasScale("oneDNN", 0))
                    .run(List.of(
                            new FunctionGraph(ranked, false, Map.of(0, shape.length)),
                            new FunctionGraph(unranked, false, Map.of())))
                    .forEach(report -> report.rewrites().forEach(rewrite -> appliedPasses.add(rewrite.type())));
            long[] empty = shape.clone();
            empty[0] = 0;
            compareGraphs(seed, savedRanked, ranked, regenerate(seed, 0, handles), List.of(shape, empty));
            compareGraphs(
                    seed,
                    savedUnranked,
                    unranked,
                    regenerate(seed, 1, handles),
                    List.of(shape, Arrays.copyOfRange(shape, 1, shape.length)));
        }
    }

    private static Random createRandom(int seed) {
        return new Random(seed * 0x9E3779B97F4A7C15L);
    }

    /** The model's function at {@code index} with weights of its own, since a prepared model releases those it packs. */
    private static Graph regenerate(int seed, int index, Handles handles) {
        Random random = createRandom(seed);
        RandomGraph generator = new RandomGraph(random, handles);
        for (int i = 0; ; i++) {
            Graph graph = generator.generate(Rewritten.random(SHAPES[seed % SHAPES.length]), 2 + random.nextInt(7));
            if (i == index) {
                return graph;
            }
            graph.close();
        }
    }

    /** Compares the saved graph with its rewritten form in libtorch, and with its prepared plans. */
    private static void compareGraphs(int seed, Graph saved, Graph rewritten, Graph twin, List<long[]> shapes) {
        try (LoadedModel model = openModel(twin);
                Routine reference = saved.compile();
                Routine routine = rewritten.compile()) {
            Executable function = model.functions().getFirst();
            Map<String, Function<Tensor, List<Tensor>>> candidates = Map.of(
                    "libtorch", input -> run(routine, input),
                    "the default plan",
                            input -> List.of(function.run(
                                            new Arguments(new Tensor[] {input}, Map.of(), Set.of()),
                                            1,
                                            Cancellation.NEVER)
                                    .values()));
            for (long[] shape : shapes) {
                for (Distribution distribution : Distribution.values()) {
                    candidates.forEach((name, candidate) -> {
                        try {
                            compareCall(reference, candidate, shape, distribution);
                        } catch (AssertionError | RuntimeException e) {
                            fail(
                                    "seed %d, %s, %s input %s: %s%n%s"
                                            .formatted(seed, name, distribution, Arrays.toString(shape), e, saved),
                                    e);
                        }
                    });
                }
            }
        }
    }

    private static LoadedModel openModel(Graph graph) {
        List<TensorSpec> specs = Stream.of("x", "y", "z")
                .map(name -> new TensorSpec(name, null, null))
                .toList();
        Program program = Program.flat("forward", graph, List.of(), specs.subList(0, 1), specs.subList(1, 3), _ -> {});
        return PreparedModel.open(List.of(program), new GraphStatistics(), LoadOptions.defaults());
    }

    private static void compareCall(
            Routine reference, Function<Tensor, List<Tensor>> candidate, long[] shape, Distribution distribution) {
        List<Tensor> expected;
        try {
            expected = run(reference, distribution.sample(shape, 0, 0));
        } catch (TenonException _) {
            return;
        }
        List<Tensor> actual = candidate.apply(distribution.sample(shape, 0, 0));
        for (int i = 0; i < expected.size(); i++) {
            assertThat(actual.get(i).shape()).isEqualTo(expected.get(i).shape());
            float[] expectedValues = expected.get(i).toFloatArray();
            double error = computeDistance(actual.get(i).toFloatArray(), expectedValues);
            double tolerance = 1e-5 + 1e-4 * computeMagnitude(expectedValues);
            // Where the graph amplifies rounding errors, inputs that differ in their last bits show by how much.
            for (int trial = 0; trial < 8 && error > tolerance; trial++) {
                Tensor perturbed =
                        run(reference, distribution.sample(shape, 2e-7, trial)).get(i);
                tolerance = Math.max(tolerance, 20 * computeDistance(perturbed.toFloatArray(), expectedValues));
            }
            assertThat(error)
                    .as("the error of output %d, %s, from %s", i, actual.get(i), expected.get(i))
                    .isLessThanOrEqualTo(tolerance);
        }
    }

    /** Infinite if only one of two values is NaN or infinite. */
    private static double computeDistance(float[] actual, float[] expected) {
        double distance = 0;
        for (int i = 0; i < actual.length; i++) {
            if (Float.compare(actual[i], expected[i]) != 0) {
                double difference = Math.abs((double) actual[i] - expected[i]);
                distance = Math.max(distance, Double.isNaN(difference) ? Double.POSITIVE_INFINITY : difference);
            }
        }
        return distance;
    }

    private static double computeMagnitude(float[] values) {
        double magnitude = 0;
        for (float value : values) {
            magnitude = Float.isFinite(value) ? Math.max(magnitude, Math.abs(value)) : magnitude;
        }
        return magnitude;
    }

    private static List<Tensor> run(Routine routine, Tensor input) {
        return routine.call(new StackWriter(1).add(input), 0, 1).values().stream()
                .map(Tensor.class::cast)
                .toList();
    }
}
