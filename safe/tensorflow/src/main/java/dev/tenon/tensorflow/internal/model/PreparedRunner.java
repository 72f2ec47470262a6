package dev.tenon.tensorflow.internal.model;

import dev.tenon.Backend.Results;
import dev.tenon.Backend.Tuning;
import dev.tenon.LoadOptions;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.executor.Executor;
import dev.tenon.executor.Outcome;
import dev.tenon.executor.Selection;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.support.Host;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.Leaf;
import dev.tenon.tensorflow.internal.flat.Library;
import dev.tenon.tensorflow.internal.flat.NodeFactory;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Weights;
import dev.tenon.tensorflow.internal.lowering.LowerToExecutor;
import dev.tenon.tensorflow.internal.lowering.TensorFlowLowering;
import dev.tenon.tensorflow.internal.rewrite.Kernels;
import dev.tenon.tensorflow.internal.rewrite.Optimizer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/**
 * Runs a flat graph on the executor where it can. TensorFlow's own form of the graph, with its rewritten weights, is
 * built only once a call needs it. Thread-safe until it is closed.
 */
final class PreparedRunner implements Runner, AutoCloseable {
    private final Source source;
    private final FlatGraph lowered;
    private final NodeKernels kernels;
    private final Executor executor;
    private final Selection selection;
    /** The weights that only the fallback needs. */
    private final Weights fallbackWeights = new Weights();

    private volatile @Nullable RewrittenRunner fallback;
    private volatile @Nullable Variant plain;

    /**
     * What TensorFlow's forms of the graph are built from.
     *
     * @param graph has its constants folded; its nodes may be shared with other graphs of {@code library}
     * @param store is shared by the model's runners
     */
    record Source(
            FlatGraph graph,
            Library library,
            List<String> inputNames,
            List<Shape> inputShapes,
            WeightStore store,
            LoadOptions options) {}

    private PreparedRunner(Source source, Optimizer.Result lowered, TensorFlowLowering lowering, NodeKernels kernels) {
        this.source = source;
        this.lowered = lowered.graph();
        this.kernels = kernels;
        executor = new Executor(lowering, source.store, new Executor.Options(source.options.int8(), true));
        selection = new Selection(
                executor,
                Stream.concat(Stream.of(Compilation.FROZEN), lowered.rewrites().stream())
                        .toList());
    }

    /** Whether these options and this machine allow the executor. */
    static boolean isEligible(LoadOptions options) {
        return !(options.bfloat16() && Host.hasBfloat16()) && Executor.isSupported();
    }

    /** Returns null if the executor could run no call, or is switched off. */
    static @Nullable PreparedRunner tryCreate(Source source, Optimizer optimizer) {
        NodeKernels kernels = new NodeKernels(source.library);
        LowerToExecutor pass = new LowerToExecutor(source.library, kernels::get);
        Optimizer.Result lowered = optimizer.simplify(source.graph, pass);
        return pass.result() instanceof TensorFlowLowering lowering
                ? new PreparedRunner(source, lowered, lowering, kernels)
                : null;
    }

    @Override
    public Tensor[] run(Tensor[] inputs, int threads) {
        return switch (selection.run(Arrays.asList(inputs), threads, StopCheck.getCancellation())) {
            case Outcome.Completed(Results results) -> results.values();
            case Outcome.Rejected _ -> getPlain().run(inputs, 1);
            case Outcome.Unsupported _ -> getFallback().run(inputs, threads);
        };
    }

    @Override
    public Plan plan() {
        return selection.plan();
    }

    /** {@code runtime} opens the tuning of TensorFlow's own plans. */
    @Nullable
    Tuning openTuning(Tensor[] sample, int threads, Function<RewrittenRunner, Tuning> runtime) {
        return selection.openTuning(
                Arrays.asList(sample), threads, () -> runtime.apply(openFallback(compile())), this::closeFallback);
    }

    /** The model's weights that this runner needs. */
    Stream<TF_Tensor> weights() {
        return Stream.concat(source.graph.nodes().stream(), lowered.nodes().stream())
                .map(node -> node.leaf() instanceof Leaf.Weight weight ? weight.tensor() : null)
                .filter(Objects::nonNull);
    }

    private RewrittenRunner getFallback() {
        RewrittenRunner known = fallback;
        if (known != null) {
            return known;
        }
        // Passes record shapes in nodes that the model's other runners share.
        synchronized (source.library) {
            known = fallback;
            if (known == null) {
                known = openFallback(compile());
                fallbackWeights.retainOnly(
                        known.variants().flatMap(Variant::weights).collect(Collectors.toSet()));
            }
            return known;
        }
    }

    /** The weights stay readable until {@link #closeFallback}. */
    private Compilation compile() {
        source.store.retainAll();
        NodeFactory factory = new NodeFactory(source.library);
        return new Compilation(
                source.graph,
                factory,
                new Optimizer(factory, fallbackWeights),
                Kernels.hasOneDnn(),
                false,
                source.inputNames);
    }

    private RewrittenRunner openFallback(Compilation compilation) {
        RewrittenRunner runner = new RewrittenRunner(compilation, source.inputShapes, source.options.maxThreads());
        fallback = runner;
        return runner;
    }

    private synchronized Variant getPlain() {
        Variant known = plain;
        if (known == null) {
            source.store.retainAll();
            known = NodeKernels.createPlainVariant(source.graph, new NodeFactory(source.library), source.inputNames);
            plain = known;
        }
        return known;
    }

    private void closeFallback() {
        if (fallback instanceof RewrittenRunner runner) {
            fallback = null;
            runner.close();
            source.store.releaseAll();
        }
        fallbackWeights.close();
    }

    @Override
    public void close() {
        executor.close();
        kernels.close();
        closeFallback();
        if (plain instanceof Variant variant) {
            variant.close();
        }
    }
}
