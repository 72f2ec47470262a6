package dev.tenon.tensorflow.internal.eager;

import static dev.tenon.raw.tensorflow.EagerApi.TFE_ContextAddFunctionDef;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_ContextGetDevicePlacementPolicy;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_ContextGetExecutorForThread;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_ContextListDevices;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_DeleteContext;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_DeleteExecutor;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_ExecutorIsAsync;
import static dev.tenon.raw.tensorflow.EagerApi.TFE_NewExecutor;
import static dev.tenon.raw.tensorflow.SessionApi.TF_DeleteDeviceList;
import static dev.tenon.raw.tensorflow.SessionApi.TF_DeviceListCount;
import static dev.tenon.raw.tensorflow.SessionApi.TF_DeviceListMemoryBytes;
import static dev.tenon.raw.tensorflow.SessionApi.TF_DeviceListName;
import static dev.tenon.raw.tensorflow.SessionApi.TF_DeviceListType;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TFE_Context;
import dev.tenon.raw.tensorflow.TFE_Executor;
import dev.tenon.raw.tensorflow.TF_DeviceList;
import dev.tenon.raw.tensorflow.internal.EagerGlue;
import dev.tenon.scheduler.Scheduler;
import dev.tenon.support.Checks;
import dev.tenon.support.Host;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.internal.Marshalling;
import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.Statuses;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.OpDef;

/** A {@code TFE_Context}. Thread-safe. Its owner keeps it alive for each call but {@link #planner}. */
public final class NativeContext {
    /** One row of a {@code TF_DeviceList}. */
    public record DeviceEntry(String name, String type, long memoryBytes) {}

    private static final int HINTS = 5;

    private final TFE_Context context;
    private final int maxThreads;
    private final KernelCacheLimit cacheLimit;
    /** In an async context, runs what the caller waits for anyway, apart from other callers' failures. */
    final @Nullable TFE_Executor direct;

    private final Map<String, OpPlanner> planners = new ConcurrentHashMap<>();

    /** {@code maxThreads} is the most that one op may use. */
    public NativeContext(TFE_Context context, int maxThreads) {
        this.maxThreads = maxThreads;
        TFE_Executor borrowed = TFE_ContextGetExecutorForThread(context);
        this.context = context;
        this.cacheLimit = new KernelCacheLimit(context);
        this.direct = TFE_ExecutorIsAsync(borrowed) ? TFE_NewExecutor(false, false, 0) : null;
        TFE_DeleteExecutor(borrowed);
    }

    public boolean isAsync() {
        return direct != null;
    }

    public int placementPolicy() {
        return TFE_ContextGetDevicePlacementPolicy(context);
    }

    public List<DeviceEntry> devices() {
        TF_DeviceList list = Statuses.call(status -> TFE_ContextListDevices(context, status));
        try {
            return IntStream.range(0, TF_DeviceListCount(list))
                    .mapToObj(i -> new DeviceEntry(
                            Statuses.call(status -> TF_DeviceListName(list, i, status)),
                            Statuses.call(status -> TF_DeviceListType(list, i, status)),
                            Statuses.call(status -> TF_DeviceListMemoryBytes(list, i, status))))
                    .toList();
        } finally {
            TF_DeleteDeviceList(list);
        }
    }

    /** Returns the functions' names. */
    public List<String> addFunctions(List<FunctionDef> library) {
        cacheLimit.pin();
        boolean isWrapped = ThreadLimits.canWrap(library);
        for (FunctionDef function : library) {
            OpDef signature = function.getSignature();
            addDefinition(isWrapped ? ThreadLimits.disableLowering(function) : function);
            if (isWrapped) {
                addDefinition(ThreadLimits.wrap(signature));
            }
            planners.put(signature.getName(), new OpPlanner(signature, maxThreads, isWrapped));
        }
        return library.stream()
                .map(function -> function.getSignature().getName())
                .toList();
    }

    private void addDefinition(FunctionDef function) {
        byte[] bytes = function.toByteArray();
        Statuses.run(status -> TFE_ContextAddFunctionDef(context, bytes, bytes.length, status));
    }

    public OpPlanner planner(String name) {
        OpPlanner planner = planners.get(Checks.requireNonNull(name, "The op's name"));
        return planner != null ? planner : planners.computeIfAbsent(name, this::newPlanner);
    }

    /** Runs an op with one output, from Java arrays to a Java array. */
    public Tensor compute(OpPlan plan, Tensor[] inputs) {
        if (plan.guard != null) {
            plan.guard.check(Stream.of(inputs).map(Tensor::shape).toList(), i -> inputs[i]);
        }
        return Scheduler.run(
                plan.workload, Handle.countElements(inputs), null, (threads, _) -> compute(plan, inputs, threads));
    }

    /** A queue for one scope, whose thread obeys {@code maxThreads}. The caller deletes it. */
    TFE_Executor createQueue() {
        TFE_Executor queue = TFE_NewExecutor(true, false, 0);
        if (maxThreads < Host.CORES) {
            String op = ThreadLimits.registerLimitOp();
            Tensor[] limit = {Tensor.scalar(maxThreads)};
            execute(planner(op).plan(limit), queue, 0, 1, new long[1], limit, new long[0], null);
        }
        return queue;
    }

    void deleteQueue(TFE_Executor queue) {
        cacheLimit.runBetweenClearings(() -> TFE_DeleteExecutor(queue));
    }

    private Tensor compute(OpPlan plan, Tensor[] inputs, int threads) {
        Object[] results = Marshalling.results(1);
        try {
            execute(plan, direct, 0, threads, new long[inputs.length], inputs, null, results);
            return Marshalling.tensor(results, 0);
        } catch (TenonException e) {
            throw TenonException.addContext(plan.name, e);
        }
    }

    /** An executor tells its context when it is deleted, so it goes first. */
    public void delete() {
        if (direct != null) {
            TFE_DeleteExecutor(direct);
        }
        TFE_DeleteContext(context);
    }

    /** See {@link EagerGlue#execute}. */
    void execute(
            OpPlan plan,
            @Nullable TFE_Executor executor,
            long cancellation,
            int threads,
            long[] ownInputs,
            Tensor[] ownValues,
            long @Nullable [] handles,
            Object @Nullable [] results) {
        cacheLimit.recordUse(plan);
        long[] inputs = plan.isWrapped ? Arrays.copyOf(ownInputs, ownInputs.length + 1) : ownInputs;
        Tensor[] values = plan.isWrapped ? Arrays.copyOf(ownValues, ownValues.length + 1) : ownValues;
        if (plan.isWrapped) {
            // Queuing a call is short, so its count says nothing of what the call needs.
            values[ownValues.length] = Tensor.scalar(executor == direct ? threads : maxThreads);
        }
        byte[] failure;
        try {
            failure = EagerGlue.execute(
                    context.address(),
                    executor == null ? 0 : executor.address(),
                    cancellation,
                    threads,
                    maxThreads,
                    plan.description,
                    inputs,
                    values.length == 0 ? null : Marshalling.layout(values),
                    values.length == 0 ? null : Marshalling.arrays(values),
                    plan.outputTypes.length,
                    handles,
                    results);
        } catch (RuntimeException fromCpp) {
            throw Statuses.wrapNativeException(fromCpp);
        }
        Statuses.check(failure);
    }

    private OpPlanner newPlanner(String name) {
        OpDef op = OpDefs.find(name);
        if (op != null && name.startsWith("_")) {
            throw new IllegalArgumentException(name + " is internal to TensorFlow, and trusts the graph around it");
        }
        if (op == null) {
            List<String> valid = new ArrayList<>(OpDefs.names());
            valid.addAll(planners.keySet());
            List<String> nearest = Names.nearest(name, valid.stream().distinct().toList(), HINTS);
            throw new IllegalArgumentException("TensorFlow has no op or function " + Names.quote(name)
                    + (nearest.isEmpty() ? "" : "; the nearest are " + Names.list(nearest)));
        }
        return new OpPlanner(op, maxThreads, false);
    }
}
