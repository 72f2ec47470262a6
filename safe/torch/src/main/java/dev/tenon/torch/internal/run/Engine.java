package dev.tenon.torch.internal.run;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.raw.torch.Stacks;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.StackReader;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.ir.AliasAnalysis;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.rewrite.FitConvolutions;
import java.util.Set;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;

/** A finished graph in libtorch's interpreter. Thread-safe until it is closed. */
final class Engine implements AutoCloseable {
    private static final Tensor GO_ON = Tensor.scalar(false);

    private final Graph graph;
    private final boolean changesState;

    private final Routine routine;
    private final @Nullable FittedWeights fitted;
    /** The same with checkpoints, so that a call that can't be cancelled pays for none. */
    private volatile @Nullable Routine stoppable;

    /**
     * Takes over the graph, unless this throws, and may add inputs to it.
     *
     * @param convolves whether its convolutions were rewritten for oneDNN
     */
    Engine(Graph graph, boolean changesState, boolean convolves) {
        boolean fits = convolves && FitConvolutions.apply(graph);
        this.routine = graph.compile();
        this.fitted = fits ? new FittedWeights() : null;
        this.graph = graph;
        this.changesState = changesState;
    }

    StackReader run(StackWriter stack, int threads, Cancellation cancellation) {
        return run(stack, 0, threads, cancellation);
    }

    /** @param flags those of {@link Stacks#call} */
    StackReader run(StackWriter stack, int flags, int threads, Cancellation cancellation) {
        return fitted == null
                ? call(stack, flags, threads, cancellation)
                : fitted.run(stack, threads, () -> call(stack, flags, threads, cancellation));
    }

    private StackReader call(StackWriter stack, int flags, int threads, Cancellation cancellation) {
        if (cancellation == Cancellation.NEVER) {
            return routine.call(stack, flags, threads);
        }
        try (Handle stop = Handle.of(GO_ON)) {
            cancellation.onCancel(() -> Operator.named("aten::fill_.Scalar").get(stop, 1L));
            try {
                // A call that was given up while it waited its turn must not change the model.
                if (cancellation.isCancelled()) {
                    throw cancelled(null);
                }
                return stoppable().call(stack.add(stop), flags, threads);
            } catch (TenonException e) {
                throw cancellation.isCancelled() ? cancelled(e) : e;
            } finally {
                cancellation.onCancel(null);
            }
        }
    }

    /** The indices of the graph's inputs that a call may write to, or keep in the model's state. */
    synchronized Set<Integer> findWrittenInputs() {
        AliasAnalysis aliases = new AliasAnalysis(graph);
        return graph.block().inputs().stream()
                .filter(aliases::isWrittenThrough)
                .map(Value::index)
                .collect(Collectors.toSet());
    }

    private Routine stoppable() {
        Routine known = stoppable;
        return known != null ? known : compileStoppable();
    }

    private synchronized Routine compileStoppable() {
        if (stoppable == null) {
            try (Graph checked = graph.copy()) {
                // Stopping between two updates would leave the state half changed.
                Checkpoints.add(checked, !changesState);
                stoppable = checked.compile();
            }
        }
        return stoppable;
    }

    private static TenonException cancelled(@Nullable Throwable cause) {
        return new TenonException(ErrorCode.CANCELLED, "the call was cancelled", cause);
    }

    @Override
    public void close() {
        routine.close();
        Routine other = stoppable;
        if (other != null) {
            other.close();
        }
        if (fitted != null) {
            fitted.close();
        }
        graph.close();
    }
}
