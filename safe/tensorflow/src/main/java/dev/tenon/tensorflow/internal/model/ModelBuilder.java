package dev.tenon.tensorflow.internal.model;

import dev.tenon.Backend.StateAccess;
import dev.tenon.Backend.Tuning;
import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.pass.PassException;
import dev.tenon.pass.PassPipeline;
import dev.tenon.support.Host;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.SessionConfigs;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.Flattener;
import dev.tenon.tensorflow.internal.flat.Leaf;
import dev.tenon.tensorflow.internal.flat.NodeFactory;
import dev.tenon.tensorflow.internal.flat.NotApplicable;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import dev.tenon.tensorflow.internal.rewrite.Kernels;
import dev.tenon.tensorflow.internal.rewrite.Optimizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/**
 * Decides how each entry runs. One that touches nothing that any entry writes is frozen and rewritten; the rest, and
 * any for which that fails, run as they were saved.
 */
final class ModelBuilder {
    private record Identity(FlatGraph graph, List<String> inputNames, List<Shape> inputShapes) {}

    private final SavedGraph saved;
    private final LoadOptions options;
    private final ModelResources resources;
    private final int maxThreads;
    private final NodeFactory factory;
    private final Optimizer optimizer;
    private final Map<Entry, StateUse> uses = new LinkedHashMap<>();
    private final InitialState state;
    /** Why an entry is not rewritten. */
    private final Map<Entry, String> reasons = new HashMap<>();

    private final Map<Entry, Runner> rewritten = new HashMap<>();

    ModelBuilder(SavedGraph saved, LoadOptions options, ModelResources resources) {
        this.saved = saved;
        this.options = options;
        this.resources = resources;
        this.maxThreads = options.maxThreads();
        this.factory = new NodeFactory(saved.graph().library());
        this.optimizer = new Optimizer(factory, resources.weights);
        saved.runnableEntries().forEach(entry -> uses.put(entry, StateUse.of(saved.graph(), entry)));
        this.state = new InitialState(saved, uses.values(), SessionConfigs.saved(maxThreads));
    }

    /** {@code wholeGraph} parses the file's graph again. */
    List<TensorFlowFunction> build(Supplier<GraphDef> wholeGraph) {
        classify();
        List<Entry> movable = uses.keySet().stream()
                .filter(entry -> !reasons.containsKey(entry))
                .toList();
        try {
            Map<Endpoint, Value> frozen = freeze(movable);
            Map<Identity, Runner> distinct = new HashMap<>();
            movable.forEach(entry -> PassPipeline.runWithFallback(() -> rewrite(entry, frozen, distinct), Optional::of)
                    .ifPresent(reason -> reasons.put(entry, reason)));
        } catch (NotApplicable e) {
            movable.forEach(entry -> reasons.put(entry, String.valueOf(e.getMessage())));
        }

        // Tuning needs the builder, and with it every parsed graph; afterwards nothing does.
        AtomicReference<ModelBuilder> untilTuned = new AtomicReference<>(options.sample() == null ? null : this);
        List<TensorFlowFunction> functions = new ArrayList<>();
        for (Entry entry : saved.entries()) {
            StateUse use = uses.get(entry);
            if (use == null) {
                Runner runner = new UnsupportedRunner(
                        Objects.requireNonNull(saved.unsupported().get(entry)));
                functions.add(new TensorFlowFunction(
                        entry, runner, false, false, StateAccess.NONE, (_, _) -> null, wholeGraph));
                continue;
            }
            Runner runner = rewritten.containsKey(entry) ? rewritten.get(entry) : unchanged(entry);
            functions.add(new TensorFlowFunction(
                    entry,
                    runner,
                    use.writer() != null,
                    use.writer() != null || readsChangeableState(use),
                    getStateAccess(use),
                    (sample, threads) -> Objects.requireNonNull(untilTuned.getAndSet(null))
                            .openTuning(entry, runner, sample, threads),
                    wholeGraph));
        }
        if (options.sample() == null) {
            resources.trim(!reasons.isEmpty());
        }
        return functions;
    }

    private void classify() {

        uses.forEach((entry, use) -> {
            if (!options.rewrites()) {
                reasons.put(entry, "rewrites are turned off");
            } else if (use.writer() != null) {
                reasons.put(entry, "it changes state, through " + use.writer());
            } else if (readsChangeableState(use)) {
                reasons.put(entry, "it reads state that another function changes");
            } else if (use.obstacle() != null) {
                reasons.put(entry, use.obstacle());
            }
        });
    }

    /** Restoring also checks the file, so it is done even where there is nothing to read. */
    private Map<Endpoint, Value> freeze(List<Entry> movable) {
        Set<NodeDef> frozen = movable.stream()
                .flatMap(entry -> Objects.requireNonNull(uses.get(entry)).resources().stream())
                .collect(Collectors.toCollection(LinkedHashSet::new));
        GraphDef graph = state.extendGraph(frozen);
        if (!reasons.isEmpty() || options.sample() != null) {
            SavedSession restored = resources.savedSession(
                    () -> new SavedSession(graph, saved.setUp(), SessionConfigs.saved(maxThreads)));
            if (uses.values().stream().anyMatch(use -> use.writer() != null)) {
                resources.initialState = state;
                state.capture(restored);
            }
            return freeze(frozen, restored);
        }
        if (frozen.isEmpty() && saved.setUp().isEmpty()) {
            return Map.of();
        }
        try (SavedSession temporary = new SavedSession(graph, saved.setUp(), SessionConfigs.runOnce())) {
            return freeze(frozen, temporary);
        }
    }

    private Map<Endpoint, Value> freeze(Set<NodeDef> frozen, SavedSession restored) {
        try {
            return Snapshot.freeze(restored.session, frozen, factory, resources.weights);
        } catch (TenonException e) {
            throw new NotApplicable("its variables or tables can't be read");
        }
    }

    /** Keras saves each function under two names; those share one runner. Returns why there is none. */
    private Optional<String> rewrite(Entry entry, Map<Endpoint, Value> frozen, Map<Identity, Runner> distinct) {
        Map<Endpoint, Value> bound = new HashMap<>(frozen);
        List<Shape> shapes = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (Entry.Port input : entry.inputs()) {
            TensorSpec spec = input.spec();
            DataType dtype = DataType.forNumber(DataTypes.code(Objects.requireNonNull(spec.dtype())));
            Leaf.Input leaf = new Leaf.Input(List.of(names.size()), false);
            shapes.add(Shape.of(spec));
            names.add(spec.name());
            bound.put(Endpoint.parse(input.tensor()), factory.input(spec.name(), dtype, Shape.of(spec), leaf));
        }
        try {
            FlatGraph flat =
                    Flattener.flatten(factory, saved.graph().definition().getNodeList(), bound, entry.fetches());
            Identity identity = new Identity(flat, names, shapes);
            Runner runner = distinct.get(identity);
            if (runner == null && PreparedRunner.isEligible(options)) {
                PreparedRunner.Source source = new PreparedRunner.Source(
                        optimizer.fold(flat), factory.library(), names, shapes, resources.store, options);
                runner = PreparedRunner.tryCreate(source, optimizer) instanceof PreparedRunner prepared
                        ? resources.own(prepared)
                        : null;
            }
            if (runner == null) {
                boolean oneDnn = Kernels.hasOneDnn();
                Compilation compilation = new Compilation(
                        flat, factory, optimizer, oneDnn, oneDnn && options.bfloat16() && Host.hasBfloat16(), names);
                runner = resources.own(new RewrittenRunner(compilation, shapes, maxThreads));
            }
            distinct.put(identity, runner);
            rewritten.put(entry, runner);
            return Optional.empty();
        } catch (NotApplicable e) {
            return Optional.of(String.valueOf(e.getMessage()));
        } catch (PassException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new PassException("flattening and lowering", e);
        }
    }

    private UnchangedRunner unchanged(Entry entry) {
        SavedSession restored = resources.savedSession(
                () -> new SavedSession(saved.graph().definition(), saved.setUp(), SessionConfigs.saved(maxThreads)));
        return new UnchangedRunner(restored.session, Map.of(), entry, reasons.getOrDefault(entry, ""));
    }

    private boolean readsChangeableState(StateUse use) {
        return !Collections.disjoint(use.touched(), state.writtenKeys());
    }

    /** A queue synchronizes itself, and a call may wait in it for another, so such a function takes no lock. */
    private StateAccess getStateAccess(StateUse use) {
        if (use.writesVariables()) {
            return StateAccess.WRITE;
        }
        return readsChangeableState(use) && !use.mayBlock() ? StateAccess.READ : StateAccess.NONE;
    }

    private @Nullable Tuning openTuning(Entry entry, Runner runner, Tensor[] sample, int threads) {
        boolean needsSavedSession = !reasons.isEmpty();
        Function<RewrittenRunner, Tuning> tuning = fast -> new TensorFlowTuning(
                fast,
                unchanged(entry),
                sample,
                threads,
                usesSavedGraph -> resources.trim(needsSavedSession || usesSavedGraph));
        if (runner instanceof RewrittenRunner fast) {
            return tuning.apply(fast);
        }
        if (runner instanceof PreparedRunner prepared
                && prepared.openTuning(sample, threads, tuning) instanceof Tuning joint) {
            return joint;
        }
        resources.trim(needsSavedSession);
        return null;
    }
}
