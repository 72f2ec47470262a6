package dev.tenon.executor;

import dev.tenon.Backend;
import dev.tenon.Tensor;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.kernel.Cpu;
import dev.tenon.executor.plan.ExecutionPlan;
import dev.tenon.executor.plan.Variation;
import dev.tenon.executor.plan.Workspace;
import dev.tenon.executor.step.RejectedInputException;
import dev.tenon.pass.PassException;
import dev.tenon.pass.PassPipeline;
import dev.tenon.support.Host;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jetbrains.annotations.Nullable;

/**
 * Runs one function of a model. The first call with new shapes prepares their plan. Thread-safe; its owner closes it
 * once no call runs.
 */
public final class Executor implements AutoCloseable {
    /** The name of the back ends' pass that hands a function to an executor. */
    public static final String PASS_NAME = "prepared plans";

    private final Lowering lowering;
    private final Options options;
    private final WeightStore weights;
    private final PlanCache plans = new PlanCache();
    /** At most one for each core; a call that finds none maps its own. */
    private final Deque<Workspace> idleWorkspaces = new ArrayDeque<>();

    private volatile List<String> rewrites = List.of();

    /** Guarded by this. */
    private @Nullable Tuned tuned;

    /** What tuning chose for one set of shapes, which outlasts the cache, and the store that it owns. */
    record Tuned(
            PlanCache.Key key,
            PlanCache.Entry entry,
            @Nullable WeightStore store) {}

    /**
     * The arithmetic of an executor.
     *
     * @param int8 whether linear layers are quantized
     * @param flushesDenormals whether denormal floats count as zero, as in TensorFlow
     */
    public record Options(boolean int8, boolean flushesDenormals) {}

    /** Requires {@link #isSupported}. It borrows {@code weights}, which all functions of a model must share. */
    public Executor(Lowering lowering, WeightStore weights, Options options) {
        this.weights = weights;
        this.lowering = lowering;
        this.options = options;
    }

    /** Whether there are kernels for this CPU and operating system. */
    public static boolean isSupported() {
        return Cpu.isSupported();
    }

    public Options options() {
        return options;
    }

    /** What the passes did in the latest plan, or why the latest shapes got none; empty before the first call. */
    public List<String> describeLatestPlan() {
        return rewrites;
    }

    /**
     * Runs one call on at most {@code threadCount} threads.
     *
     * @throws dev.tenon.TenonException with the code {@code CANCELLED}, soon after {@code isCancelled} gives true
     */
    public Outcome run(List<Tensor> inputs, int threadCount, BooleanSupplier isCancelled) {
        PlanCache.Key key = new PlanCache.Key(inputs);
        PlanCache.Entry entry = plans.get(key);
        return run(key, entry == null ? prepare(key, inputs) : entry, inputs, threadCount, isCancelled);
    }

    WeightStore weights() {
        return weights;
    }

    /** Takes over {@code choice}. Called at most once. */
    synchronized void adopt(Tuned choice) {
        tuned = choice;
        plans.put(choice.key, choice.entry);
        if (choice.entry instanceof PlanCache.Planned planned) {
            rewrites = planned.plan().rewrites();
        }
    }

    /** Runs {@code entry}, which is for the shapes of {@code inputs}. */
    Outcome run(
            PlanCache.Key key,
            PlanCache.Entry entry,
            List<Tensor> inputs,
            int threadCount,
            BooleanSupplier isCancelled) {
        return switch (entry) {
            case PlanCache.Refused(Outcome.Unsupported outcome) -> outcome;
            case PlanCache.Planned(ExecutionPlan plan, List<String> outputNames) -> {
                Workspace workspace = acquireWorkspace();
                try {
                    List<Tensor> outputs =
                            plan.run(inputs, workspace, Math.clamp(threadCount, 1, Host.CORES), isCancelled);
                    yield new Outcome.Completed(new Backend.Results(outputNames, outputs.toArray(Tensor[]::new)));
                } catch (RejectedInputException e) {
                    String reason = String.valueOf(e.getMessage());
                    yield e.isInvalid()
                            ? new Outcome.Rejected(reason)
                            : refuse(key, reason).outcome();
                } finally {
                    releaseWorkspace(workspace);
                }
            }
        };
    }

    private synchronized PlanCache.Entry prepare(PlanCache.Key key, List<Tensor> inputs) {
        if (tuned != null && tuned.key.equals(key)) {
            plans.put(key, tuned.entry);
        }
        PlanCache.Entry known = plans.get(key);
        if (known != null) {
            return known;
        }
        return PassPipeline.runWithFallback(
                () -> {
                    try {
                        PlanCache.Planned entry = createPlan(inputs, Variation.NONE, weights);
                        plans.put(key, entry);
                        rewrites = entry.plan().rewrites();
                        return entry;
                    } catch (UnsupportedGraphException e) {
                        return refuse(key, String.valueOf(e.getMessage()));
                    }
                },
                reason -> refuse(key, reason));
    }

    /**
     * Creates a plan without caching it.
     *
     * @throws UnsupportedGraphException if the runtime must run such calls
     */
    synchronized PlanCache.Planned createPlan(List<Tensor> inputs, Variation variation, WeightStore store) {
        try {
            GraphBuilder graph = new GraphBuilder(store);
            Lowering.Outputs outputs = lowering.lower(graph, inputs);
            ExecutionPlan plan = new ExecutionPlan(graph.build(outputs.values()), store, options.int8, variation);
            store.updateUsage();
            return new PlanCache.Planned(plan, List.copyOf(outputs.names()));
        } catch (UnsupportedGraphException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new PassException(PASS_NAME, e);
        }
    }

    private PlanCache.Refused refuse(PlanCache.Key key, String reason) {
        System.getLogger("dev.tenon").log(Level.DEBUG, "The runtime runs calls with these shapes: {0}", reason);
        PlanCache.Refused entry = new PlanCache.Refused(new Outcome.Unsupported(reason));
        plans.put(key, entry);
        rewrites = List.of("no prepared plan: " + reason);
        return entry;
    }

    private Workspace acquireWorkspace() {
        Workspace idle;
        synchronized (idleWorkspaces) {
            idle = idleWorkspaces.pollFirst();
        }
        return idle != null ? idle : new Workspace(options.flushesDenormals);
    }

    private void releaseWorkspace(Workspace workspace) {
        synchronized (idleWorkspaces) {
            idleWorkspaces.addFirst(workspace);
            if (idleWorkspaces.size() > Host.CORES) {
                idleWorkspaces.removeLast().close();
            }
        }
    }

    @Override
    public void close() {
        synchronized (idleWorkspaces) {
            idleWorkspaces.forEach(Workspace::close);
            idleWorkspaces.clear();
        }
        synchronized (this) {
            if (tuned != null && tuned.store != null) {
                tuned.store.close();
            }
        }
    }
}
