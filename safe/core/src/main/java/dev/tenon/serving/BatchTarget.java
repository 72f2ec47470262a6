package dev.tenon.serving;

import dev.tenon.ModelFunction;
import java.util.List;
import java.util.function.Consumer;
import org.jetbrains.annotations.Nullable;

/** Where a {@link Batcher} sends its batches. */
interface BatchTarget {
    /** The function that a new request is checked against. */
    ModelFunction function();

    /** Leaves a result or a failure in every request. Called by one thread at a time. */
    void run(List<Request> requests, Consumer<List<Request>> onFinished);

    @Nullable
    String getUnbatchedReason();

    default void close() {}

    /** One function for good. */
    record Fixed(BatchRunner runner) implements BatchTarget {
        @Override
        public ModelFunction function() {
            return runner.function;
        }

        @Override
        public void run(List<Request> requests, Consumer<List<Request>> onFinished) {
            runner.run(requests, onFinished);
        }

        @Override
        public @Nullable String getUnbatchedReason() {
            return runner.getUnbatchedReason();
        }
    }

    /** A function of whichever model a slot holds. One batch, with its retries, runs on one model. */
    final class InSlot implements BatchTarget {
        private final ModelSlot slot;
        private final String name;
        private final BatchOptions options;
        private final Consumer<SlotModel> veto = this::checkCandidate;
        private volatile BatchRunner runner;

        InSlot(ModelSlot slot, String name, BatchOptions options) {
            this.slot = slot;
            this.name = name;
            this.options = options;
            this.runner = new BatchRunner(function(), options);
            slot.vetoes.add(veto);
        }

        @Override
        public ModelFunction function() {
            return slot.current().function(name);
        }

        @Override
        public void run(List<Request> requests, Consumer<List<Request>> onFinished) {
            SlotModel model = slot.acquire();
            try {
                if (runner.function != model.function(name)) {
                    runner = new BatchRunner(model.function(name), options);
                }
                runner.run(requests, finished -> {
                    if (finished.getFirst().hasSucceeded()) {
                        model.remember(name, finished.getFirst().inputs, options.run);
                    }
                    onFinished.accept(finished);
                });
            } finally {
                model.release();
            }
        }

        @Override
        public @Nullable String getUnbatchedReason() {
            return runner.getUnbatchedReason();
        }

        private void checkCandidate(SlotModel candidate) {
            BatchRunner.requireBatchAxis(candidate.function(name));
        }

        @Override
        public void close() {
            slot.vetoes.remove(veto);
        }
    }
}
