package dev.tenon.tensorflow.internal.model;

import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedSession;
import dev.tenon.Backend.StateAccess;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/** One session's copy of a model's state, and the outputs that it feeds back. Thread-safe, apart from closing. */
final class TensorFlowSession implements LoadedSession {
    private final @Nullable InitialState initial;
    private final Map<String, String> feedback;
    private final List<TensorFlowFunction> functions;

    /** Functions that take no lock in core must still not run while a reset frees the copy. */
    private final ReadWriteLock copyLock = new ReentrantReadWriteLock();

    private InitialState.@Nullable Copy copy;
    private final Map<Entry, Runner> runners = new ConcurrentHashMap<>();
    private final FeedbackValues fedBack = new FeedbackValues();

    /** {@code initial} is null if no function changes state. */
    TensorFlowSession(List<TensorFlowFunction> shared, @Nullable InitialState initial, Map<String, String> feedback) {
        FeedbackRunner.validate(
                feedback, shared.stream().map(TensorFlowFunction::entry).toList());
        this.initial = initial;
        this.feedback = feedback;
        this.functions = shared.stream().map(this::bind).toList();
        this.copy = initial == null ? null : initial.createCopy();
    }

    private TensorFlowFunction bind(TensorFlowFunction function) {
        Entry entry = function.entry();
        Runner runner = function.usesState() ? new CopyRunner(entry, function.plan()) : function.runner();
        FeedbackRunner feeding = new FeedbackRunner(entry, runner, feedback, fedBack);
        if (!feeding.readsFeedback() && !feeding.writesFeedback()) {
            return function.derive(entry, runner, function.signature().changesState(), function.stateAccess());
        }
        boolean writes = feeding.writesFeedback() || function.stateAccess() == StateAccess.WRITE;
        return function.derive(
                feeding.getVisibleEntry(),
                feeding,
                feeding.writesFeedback() || function.signature().changesState(),
                writes ? StateAccess.WRITE : StateAccess.READ);
    }

    @Override
    public List<? extends Executable> functions() {
        return functions;
    }

    @Override
    public void reset() {
        InitialState.Copy fresh = initial == null ? null : initial.createCopy();
        copyLock.writeLock().lock();
        try {
            close();
            copy = fresh;
        } finally {
            copyLock.writeLock().unlock();
        }
    }

    @Override
    public long nativeBytes() {
        return initial == null ? 0 : initial.getByteCount();
    }

    @Override
    public void close() {
        runners.clear();
        fedBack.clear();
        if (copy != null) {
            copy.release().run();
            copy = null;
        }
    }

    /** Runs an entry on the current copy. */
    private final class CopyRunner implements Runner {
        private final Entry entry;
        private final Plan plan;

        CopyRunner(Entry entry, Plan plan) {
            this.entry = entry;
            this.plan = plan;
        }

        @Override
        public Tensor[] run(Tensor[] inputs, int threads) {
            return withRunner(runner -> runner.run(inputs, threads));
        }

        @Override
        public List<TF_Tensor> runNative(List<@Nullable TF_Tensor> inputs, int threads) {
            return withRunner(runner -> runner.runNative(inputs, threads));
        }

        private <T> T withRunner(Function<Runner, T> call) {
            copyLock.readLock().lock();
            try {
                InitialState.Copy current = Objects.requireNonNull(copy);
                return call.apply(runners.computeIfAbsent(
                        entry, _ -> new UnchangedRunner(current.session(), current.feeds(), entry, plan.reason())));
            } finally {
                copyLock.readLock().unlock();
            }
        }

        @Override
        public Plan plan() {
            return plan;
        }
    }
}
