package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedSession;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Signature;
import dev.tenon.Plan;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.torch.internal.boxed.Handle;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A model's compiled functions, on a state of their own and with the outputs that are fed back. */
final class TorchSession implements LoadedSession {
    private final ModelState state;
    private final FeedbackRoutes routes;
    private final List<SessionFunction> functions;
    private final long byteCount;

    /** By input name. A function that uses it changes state, so core's exclusive lock guards it. */
    private final Map<String, FeedbackCall.Retained> retained = new LinkedHashMap<>();

    TorchSession(List<TorchFunction> shared, Map<String, String> feedback) {
        routes = FeedbackRoutes.of(
                feedback, shared.stream().map(TorchFunction::signature).toList());
        state = new ModelState(shared.stream().map(TorchFunction::program).toList());
        functions = IntStream.range(0, shared.size())
                .mapToObj(index -> new SessionFunction(shared.get(index), index))
                .toList();
        byteCount = state.getByteCount();
    }

    @Override
    public List<? extends Executable> functions() {
        return functions;
    }

    @Override
    public void reset() {
        close();
    }

    @Override
    public long nativeBytes() {
        return byteCount;
    }

    @Override
    public void close() {
        retained.values().forEach(FeedbackCall::release);
        retained.clear();
        state.close();
    }

    private final class SessionFunction implements Executable {
        private final TorchFunction shared;
        private final int index;
        private final Signature signature;
        private final boolean usesFeedback;

        SessionFunction(TorchFunction shared, int index) {
            this.shared = shared;
            this.index = index;
            usesFeedback = routes.appliesTo(shared.signature());
            signature = usesFeedback ? routes.adapt(shared.signature()) : shared.signature();
        }

        @Override
        public Signature signature() {
            return signature;
        }

        @Override
        public Plan plan() {
            return shared.plan();
        }

        @Override
        public Results run(Arguments arguments, int threads, Cancellation cancellation) {
            List<Handle> stateInputs = state.getInputs(index);
            if (!usesFeedback) {
                return shared.run(arguments, stateInputs, threads, cancellation);
            }
            try (FeedbackCall call =
                    new FeedbackCall(routes, retained, shared.program(), shared.compiled(), !state.isImmutable())) {
                return call.run(arguments, stateInputs, shared.limitThreads(arguments, threads), cancellation);
            }
        }
    }
}
