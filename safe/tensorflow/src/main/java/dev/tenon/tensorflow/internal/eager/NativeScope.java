package dev.tenon.tensorflow.internal.eager;

import static dev.tenon.raw.tensorflow.EagerApi.TFE_CancellationManagerStartCancel;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_DeleteCancellationManager;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_ExecutorClearError;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_ExecutorWaitForAllPendingNodes;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_NewCancellationManager;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_TensorHandleCopySharingTensor;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_TensorHandleDim;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_TensorHandleNumDims;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TFE_CancellationManager;
import dev.tenon.raw.tensorflow.TFE_Executor;
import dev.tenon.raw.tensorflow.TFE_TensorHandle;
import dev.tenon.raw.tensorflow.internal.EagerGlue;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.scheduler.Scheduler;
import dev.tenon.scheduler.Task;
import dev.tenon.scheduler.Workload;
import dev.tenon.support.Lifetime;
import dev.tenon.tensorflow.internal.Addresses;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.Marshalling;
import dev.tenon.tensorflow.internal.Statuses;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** The handles of one scope, and its queue if it has one. Thread-safe. Its owner keeps it alive for each call. */
public final class NativeScope {
    private final NativeContext context;
    /** Not the context's, where one caller's failure would drop every caller's ops. */
    private final @Nullable TFE_Executor queue;

    private long[] owned = new long[8];
    private int count;

    public NativeScope(NativeContext context) {
        this.context = context;
        this.queue = context.isAsync() ? context.createQueue() : null;
    }

    public Handle constant(Tensor value) {
        long[] address = new long[1];
        Statuses.check(EagerGlue.newHandle(Marshalling.layout(value), Marshalling.arrays(value), address));
        own(address);
        return new Handle(address[0], DataTypes.code(value.dtype()), 0, value.size());
    }

    public Handle share(Handle handle) {
        long address = Statuses.call(status -> TFE_TensorHandleCopySharingTensor(pointer(handle), status))
                .address();
        own(address);
        return new Handle(address, handle.dataType(), handle.variableType(), handle.elementCount());
    }

    /**
     * Runs an op through the scheduler. Each operand is a {@link Handle} or a {@link Tensor}.
     *
     * @param release runs once, when the op no longer uses the scope or its operands; after a timeout, that is later
     */
    public Handle[] execute(OpPlan plan, Object[] operands, @Nullable Duration timeout, Runnable release) {
        return Scheduler.run(plan.workload, Handle.countElements(operands), timeout, new Task<>() {
            @Override
            public Handle[] run(int threads, Cancellation cancellation) {
                return execute(plan, operands, threads, cancellation);
            }

            @Override
            public void release() {
                release.run();
            }
        });
    }

    private Handle[] execute(OpPlan plan, Object[] operands, int threads, Cancellation cancellation) {
        if (plan.guard != null) {
            plan.guard.check(
                    Stream.of(operands)
                            .map(operand ->
                                    operand instanceof Handle handle ? shapeOf(handle) : ((Tensor) operand).shape())
                            .toList(),
                    i -> operands[i] instanceof Handle handle ? read(handle) : (Tensor) operands[i]);
        }
        if (cancellation == Cancellation.NEVER) {
            return execute(plan, operands, threads, 0);
        }
        // It runs outside the queue, where its cancellation would fail the ops that the caller adds after a timeout.
        await();
        TFE_CancellationManager manager = TFE_NewCancellationManager();
        try {
            cancellation.onCancel(() -> TFE_CancellationManagerStartCancel(manager));
            return execute(plan, operands, threads, manager.address());
        } finally {
            cancellation.onCancel(null);
            TFE_DeleteCancellationManager(manager);
        }
    }

    public Tensor read(Handle handle) {
        return unpinned(() -> readNow(handle));
    }

    /** Runs what may wait for the queue; for a virtual thread on a worker, so that its carrier stays free. */
    private <T> T unpinned(Supplier<T> wait) {
        // A new workload has no estimate, so it counts as long.
        return queue != null && Thread.currentThread().isVirtual()
                ? Scheduler.run(
                        new Workload("async eager ops", 1, null, TenonException::of), 0, null, (_, _) -> wait.get())
                : wait.get();
    }

    private Tensor readNow(Handle handle) {
        Object[] results = Marshalling.results(1);
        try {
            Statuses.check(EagerGlue.readHandle(handle.address(), results));
        } catch (TenonException e) {
            throw reported(e);
        }
        return Marshalling.tensor(results, 0);
    }

    public long[] shapeOf(Handle handle) {
        TFE_TensorHandle pointer = pointer(handle);
        try {
            long[] shape = new long[Statuses.call(status -> TFE_TensorHandleNumDims(pointer, status))];
            Arrays.setAll(shape, axis -> Statuses.call(status -> TFE_TensorHandleDim(pointer, axis, status)));
            return shape;
        } catch (TenonException e) {
            throw reported(e);
        }
    }

    /** Waits for the queue. If an op in it failed, throws that, and leaves the queue fit for more. */
    public void await() {
        TFE_Executor executor = queue;
        if (executor == null) {
            return;
        }
        try {
            unpinned(() -> {
                Statuses.run(status -> TFE_ExecutorWaitForAllPendingNodes(executor, status));
                return executor;
            });
        } catch (TenonException e) {
            TFE_ExecutorClearError(executor);
            throw e;
        }
    }

    public synchronized void delete() {
        try {
            await();
        } catch (TenonException e) {
            Lifetime.logger().log(Level.WARNING, "An async op failed, and nothing waited for it", e);
        }
        EagerGlue.deleteHandles(owned);
        if (queue != null) {
            context.deleteQueue(queue);
        }
    }

    private Handle[] execute(OpPlan plan, Object[] operands, int threads, long cancellation) {
        long[] inputs = new long[operands.length];
        Tensor[] values = new Tensor[operands.length];
        int valueCount = 0;
        for (int i = 0; i < operands.length; i++) {
            if (operands[i] instanceof Handle handle) {
                inputs[i] = handle.address();
            } else {
                values[valueCount++] = (Tensor) operands[i];
            }
        }
        int outputCount = plan.outputTypes.length;
        long[] outputs = new long[queue == null ? 2 * outputCount : outputCount];
        try {
            context.execute(
                    plan,
                    cancellation == 0 ? queue : context.direct,
                    cancellation,
                    threads,
                    inputs,
                    Arrays.copyOf(values, valueCount),
                    outputs,
                    null);
        } catch (TenonException e) {
            // From a queue, the failure may be an earlier op's; its message names that op.
            throw queue == null || cancellation != 0 ? TenonException.addContext(plan.name, e) : reported(e);
        }
        own(Arrays.copyOf(outputs, outputCount));
        if (plan.isStateful) {
            await();
        }
        Handle[] handles = new Handle[outputCount];
        for (int i = 0; i < handles.length; i++) {
            handles[i] = new Handle(
                    outputs[i], plan.outputTypes[i], plan.variableType, queue == null ? outputs[outputCount + i] : 0);
        }
        return handles;
    }

    /** Clears the queue's failure now that the caller is about to get it. */
    private TenonException reported(TenonException failure) {
        try {
            await();
        } catch (TenonException queued) {
            if (!Objects.equals(queued.getMessage(), failure.getMessage())) {
                failure.addSuppressed(queued);
            }
        }
        return failure;
    }

    private synchronized void own(long... addresses) {
        if (count + addresses.length > owned.length) {
            owned = Arrays.copyOf(owned, 2 * (count + addresses.length));
        }
        System.arraycopy(addresses, 0, owned, count, addresses.length);
        count += addresses.length;
    }

    private static TFE_TensorHandle pointer(Handle handle) {
        return new TFE_TensorHandle(Addresses.pointer(handle.address()));
    }
}
