package dev.tenon.tensorflow.internal.model;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Executable;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Signature;
import dev.tenon.Backend.StateAccess;
import dev.tenon.Backend.Tuning;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.FlowRules;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.batch.TensorFlowBatchAnalysis;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.GraphDef;

/** One signature: fills in its defaults, and hands the call to its runner. */
final class TensorFlowFunction implements Executable {
    /** How the model tunes one of its functions. */
    interface TuningFactory {
        @Nullable
        Tuning open(Tensor[] sample, int threads);
    }

    private final Entry entry;
    private final Supplier<GraphDef> savedGraph;
    private final Signature signature;
    private final Runner runner;
    /** Null where the signature has no default. */
    private final Tensor[] fallbacks;

    private final List<String> outputNames;
    private final StateAccess stateAccess;
    private final boolean usesState;
    private final TuningFactory tuning;

    /** For each input, the first input that names the same tensor; null if no two do. */
    private final int @Nullable [] aliases;

    /** {@code usesState} says whether it reads or writes anything of which a session has its own copy. */
    TensorFlowFunction(
            Entry entry,
            Runner runner,
            boolean changesState,
            boolean usesState,
            StateAccess stateAccess,
            TuningFactory tuning,
            Supplier<GraphDef> savedGraph) {
        this.savedGraph = savedGraph;
        this.entry = entry;
        this.usesState = usesState;
        List<Endpoint> feeds = entry.feeds().stream().map(Endpoint::parse).toList();
        this.aliases = Set.copyOf(feeds).size() == feeds.size()
                ? null
                : feeds.stream().mapToInt(feeds::indexOf).toArray();
        this.signature = new Signature(
                entry.name(),
                entry.inputs().stream().map(Entry.Port::spec).toList(),
                entry.outputs().stream().map(Entry.Port::spec).toList(),
                changesState);
        this.runner = runner;
        this.fallbacks = entry.inputs().stream().map(Entry.Port::fallback).toArray(Tensor[]::new);
        this.outputNames =
                entry.outputs().stream().map(output -> output.spec().name()).toList();
        this.stateAccess = stateAccess;
        this.tuning = tuning;
    }

    /** The same function in a session, which is never tuned. */
    TensorFlowFunction derive(Entry newEntry, Runner newRunner, boolean changesState, StateAccess newAccess) {
        return new TensorFlowFunction(
                newEntry, newRunner, changesState, usesState, newAccess, (_, _) -> null, savedGraph);
    }

    Entry entry() {
        return entry;
    }

    Runner runner() {
        return runner;
    }

    boolean usesState() {
        return usesState;
    }

    @Override
    public Signature signature() {
        return signature;
    }

    @Override
    public Plan plan() {
        return runner.plan();
    }

    @Override
    public Results run(Arguments arguments, int threads, Cancellation cancellation) {
        Tensor[] inputs = withFallbacks(arguments);
        Tensor[] outputs = cancellation == Cancellation.NEVER
                ? runner.run(inputs, threads)
                : StopCheck.during(cancellation, () -> runner.run(inputs, threads));
        return new Results(outputNames, outputs);
    }

    @Override
    public StateAccess stateAccess() {
        return stateAccess;
    }

    @Override
    public Map<String, String> findBatchObstacles(Arguments arguments, Set<String> batchedInputs) {
        Tensor[] inputs = withFallbacks(arguments);
        Map<Endpoint, AbstractValue> feeds = new HashMap<>();
        for (int i = 0; i < inputs.length; i++) {
            Entry.Port port = entry.inputs().get(i);
            if (inputs[i] != null) {
                feeds.put(
                        Endpoint.parse(port.tensor()),
                        AbstractValue.of(
                                inputs[i], batchedInputs.contains(port.spec().name())));
            }
        }
        return FlowRules.findObstacles(
                outputNames, TensorFlowBatchAnalysis.run(savedGraph.get(), feeds, entry.fetches()));
    }

    @Override
    public @Nullable Tuning openTuning(Arguments sample, int threads) {
        return tuning.open(withFallbacks(sample), threads);
    }

    private Tensor[] withFallbacks(Arguments arguments) {
        if (!arguments.none().isEmpty()) {
            throw new IllegalArgumentException("TensorFlow has no None; leave an optional input out");
        }
        Tensor[] inputs = arguments.values();
        for (int i = 0; i < inputs.length; i++) {
            if (inputs[i] == null) {
                inputs[i] = fallbacks[i];
            }
        }
        for (int i = 0; aliases != null && i < inputs.length; i++) {
            Tensor first = inputs[aliases[i]];
            if (first != null && inputs[i] != null && !first.equals(inputs[i])) {
                throw new IllegalArgumentException("the inputs "
                        + Names.quote(entry.inputs().get(aliases[i]).spec().name())
                        + " and " + Names.quote(entry.inputs().get(i).spec().name()) + " are both the tensor "
                        + Names.quote(entry.inputs().get(i).tensor()) + ", so they must have the same value");
            }
        }
        return inputs;
    }
}
