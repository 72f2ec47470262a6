package dev.tenon.tensorflow.internal;

import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.raw.tensorflow.internal.SessionGlue;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * Feeds, fetches and targets, resolved once by {@link NativeSession#call}. Thread-safe, and it owns nothing: the caller
 * keeps the session and the held tensors alive during a run.
 */
public final class SessionCall {
    private final long session;
    private final long[] plan;
    private final int feeds;
    private final int held;
    private final int fetches;
    private final int maxThreads;

    SessionCall(long session, long[] plan, int feeds, int held, int fetches, int maxThreads) {
        this.maxThreads = maxThreads;
        this.session = session;
        this.plan = plan;
        this.feeds = feeds;
        this.held = held;
        this.fetches = fetches;
    }

    /**
     * Runs the session, in one crossing.
     *
     * @param threads the most threads that an op started by the calling thread may use, or 0 for the session's
     */
    public Tensor[] run(Tensor[] inputs, int threads) {
        checkInputCount(inputs.length);
        Object[] results = Marshalling.results(fetches);
        run(plan, feeds, inputs, threads, results, null);
        return Marshalling.tensors(results);
    }

    /** Runs a call without inputs, and leaves the outputs in native memory for the caller to delete. */
    public List<TF_Tensor> runNative() {
        return runNative(List.of(), 0);
    }

    /** Runs on native inputs, which stay the caller's, and leaves the outputs in native memory for it to delete. */
    public List<TF_Tensor> runNative(List<TF_Tensor> inputs, int threads) {
        checkInputCount(inputs.size());
        // Every feed becomes a held one, whose addresses follow the endpoints.
        int endpointLength = 2 * (feeds + held + fetches);
        long[] extended = new long[plan.length + feeds];
        System.arraycopy(plan, 0, extended, 0, endpointLength);
        for (int i = 0; i < feeds; i++) {
            extended[endpointLength + i] = inputs.get(i).address();
        }
        System.arraycopy(plan, endpointLength, extended, endpointLength + feeds, plan.length - endpointLength);
        long[] kept = new long[fetches];
        run(extended, 0, new Tensor[0], threads, new Object[0], kept);
        return Arrays.stream(kept).mapToObj(SessionGlue::tensorAt).toList();
    }

    private void checkInputCount(int count) {
        if (count != feeds) {
            throw new IllegalArgumentException("Expected " + feeds + " inputs, but got " + count);
        }
    }

    private void run(
            long[] layout, int copiedCount, Tensor[] inputs, int threads, Object[] results, long @Nullable [] kept) {
        byte[] failure;
        try {
            failure = SessionGlue.runSession(
                    session,
                    layout,
                    copiedCount,
                    feeds + held - copiedCount,
                    fetches,
                    threads == 0 ? maxThreads : threads,
                    maxThreads,
                    Marshalling.layout(inputs),
                    Marshalling.arrays(inputs),
                    results,
                    kept);
        } catch (RuntimeException fromCpp) {
            throw Statuses.wrapNativeException(fromCpp);
        }
        Statuses.check(failure);
    }
}
