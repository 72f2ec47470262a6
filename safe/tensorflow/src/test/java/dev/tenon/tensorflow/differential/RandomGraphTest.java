package dev.tenon.tensorflow.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.RegistryApi;
import dev.tenon.tensorflow.Engine;
import dev.tenon.tensorflow.internal.TensorFlowRuntime;
import dev.tenon.tensorflow.internal.rewrite.Kernels;
import dev.tenon.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import org.jetbrains.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.MetaGraphDef;
import org.tensorflow.proto.SavedModel;
import org.tensorflow.proto.SignatureDef;
import org.tensorflow.proto.TensorInfo;

/**
 * Random graphs give the same results, and refuse the same inputs, with and without the passes. {@code
 * -Dtenon.graphs.count} and {@code -Dtenon.graphs.seed} choose other graphs.
 */
class RandomGraphTest {
    private static final long FIRST_SEED = Long.getLong("tenon.graphs.seed", 0);
    private static final long GRAPH_COUNT = Long.getLong("tenon.graphs.count", 80);

    @Test
    void passesPreserveResults(@TempDir Path directory) throws IOException {
        Set<String> applied = checkGraphs(directory, FIRST_SEED, GRAPH_COUNT);

        assertThat(applied)
                .as("the passes that the graphs exercise")
                .hasSizeGreaterThanOrEqualTo(Kernels.hasOneDnn() ? 13 : 10);
    }

    /** TensorFlow's own choice of kernels differs between CPUs; this forces each. */
    @ParameterizedTest
    @ValueSource(strings = {"0", "1"})
    void passesPreserveResultsOnOtherKernels(String oneDnnSetting, @TempDir Path directory) {
        ChildJvm.of(OtherKernels.class)
                .environment("TF_ENABLE_ONEDNN_OPTS", oneDnnSetting)
                .environment("ONEDNN_MAX_CPU_ISA", "AVX2")
                .flags(
                        "-Dtenon.graphs.directory=" + directory,
                        "-Dtenon.graphs.seed=" + (FIRST_SEED + GRAPH_COUNT),
                        "-Dtenon.graphs.count=" + GRAPH_COUNT / 4)
                .run()
                .assertSuccess();
    }

    static final class OtherKernels {
        public static void main(String[] arguments) throws IOException {
            checkGraphs(Path.of(System.getProperty("tenon.graphs.directory")), FIRST_SEED, GRAPH_COUNT);
        }
    }

    /** Returns the names of the passes that applied. */
    private static Set<String> checkGraphs(Path directory, long firstSeed, long count) throws IOException {
        TensorFlowRuntime.ensureLoaded();
        Set<String> applied = new TreeSet<>();
        List<String> mismatches = new ArrayList<>();
        for (long seed = firstSeed; seed < firstSeed + count; seed++) {
            RandomGenerator random = new SplittableRandom(seed);
            RandomGraph graph = new RandomGraph(random);
            Map<String, String> signatures = new TreeMap<>(Map.of(
                    "first",
                            graph.values
                                    .get(random.nextInt(1, graph.values.size()))
                                    .name(),
                    "second", graph.values.getLast().name()));
            Files.write(
                    directory.resolve("saved_model.pb"),
                    createSavedModel(graph, signatures).toByteArray());
            try (Model rewritten = Engine.TENSORFLOW.load(() -> Model.load(directory));
                    Model prepared = Model.load(directory);
                    Model saved = Model.load(directory, LoadOptions.defaults().withRewrites(false));
                    Reference reference = new Reference(graph.definition)) {
                for (ModelFunction function : rewritten.functions()) {
                    assertThat(function.plan().name())
                            .as("seed %d: %s", seed, function.plan().reason())
                            .isEqualTo("frozen");
                    function.plan().rewrites().forEach(line -> applied.add(line.replaceFirst(": \\d+$", "")));
                }
                for (InputKind kind : InputKind.values()) {
                    Map<String, Tensor> inputs = kind.createInputs(graph, random);
                    // TensorFlow's oneDNN convolutions give an empty batch the wrong shape.
                    if ((kind == InputKind.EMPTY && graph.hasImages() && RegistryApi.IsMKLEnabled())
                            || reference.isNearOverflow(inputs)) {
                        continue;
                    }
                    for (Map.Entry<String, String> signature : signatures.entrySet()) {
                        Tensor expected = reference.run(signature.getValue(), inputs);
                        double[] tolerances = expected == null
                                ? new double[0]
                                : reference.computeTolerances(signature.getValue(), inputs, random);
                        for (Model model : List.of(rewritten, prepared)) {
                            ModelFunction function = model.function(signature.getKey());
                            Tensor actual = run(function, inputs);
                            String mismatch = findMismatch(actual, expected, tolerances);
                            // TensorFlow's optimiser has fusions of its own, which Python's results include.
                            if (mismatch != null
                                    && findMismatch(actual, run(saved.function(signature.getKey()), inputs), tolerances)
                                            != null) {
                                mismatches.add("seed %d, %s inputs, %s: %s; %s"
                                        .formatted(seed, kind, signature, mismatch, function.plan()));
                            }
                        }
                    }
                }
            }
        }
        assertThat(String.join("\n", mismatches)).isEmpty();
        return applied;
    }

    private static SavedModel createSavedModel(RandomGraph graph, Map<String, String> outputsBySignature) {
        MetaGraphDef.Builder meta = MetaGraphDef.newBuilder().setGraphDef(graph.definition);
        meta.getMetaInfoDefBuilder().addTags("serve");
        outputsBySignature.forEach((name, output) -> {
            SignatureDef.Builder signature = SignatureDef.newBuilder().putOutputs("output", describe(output));
            graph.inputs.forEach(input -> signature.putInputs(input.name(), describe(input.name())));
            meta.putSignatureDef(name, signature.build());
        });
        return SavedModel.newBuilder().addMetaGraphs(meta).build();
    }

    private static TensorInfo describe(String node) {
        return TensorInfo.newBuilder().setName(node + ":0").build();
    }

    /** Null if the function refuses the inputs. */
    private static @Nullable Tensor run(ModelFunction function, Map<String, Tensor> inputs) {
        try {
            return function.run(inputs).single();
        } catch (TenonException | IllegalArgumentException _) {
            return null;
        }
    }

    private static @Nullable String findMismatch(
            @Nullable Tensor actual, @Nullable Tensor expected, double[] tolerances) {
        if (actual == null
                || expected == null
                || !Arrays.equals(actual.shape(), expected.shape())
                || tolerances.length != actual.size()) {
            return actual == null && expected == null ? null : "expected " + expected + ", but got " + actual;
        }
        double[] actualValues = Reference.toDoubles(actual);
        double[] expectedValues = Reference.toDoubles(expected);
        for (int i = 0; i < tolerances.length; i++) {
            boolean matches = Double.isInfinite(tolerances[i])
                    || Double.compare(actualValues[i], expectedValues[i]) == 0
                    || Math.abs(actualValues[i] - expectedValues[i]) <= tolerances[i];
            if (!matches) {
                return "element " + i + " is " + actualValues[i] + ", but should be " + expectedValues[i];
            }
        }
        return null;
    }
}
