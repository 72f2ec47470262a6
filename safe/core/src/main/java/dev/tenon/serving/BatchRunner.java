package dev.tenon.serving;

import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.batch.BatchAxis;
import dev.tenon.batch.RowFunction;
import dev.tenon.support.Names;
import java.util.List;
import java.util.function.Consumer;
import org.jetbrains.annotations.Nullable;

/** Runs batches on one function of one model, and leaves a result or a failure in every request. */
final class BatchRunner {
    final ModelFunction function;
    private final RowFunction rows;
    private final RunOptions runOptions;

    BatchRunner(ModelFunction function, BatchOptions options) {
        requireBatchAxis(function);
        this.function = function;
        this.rows = new RowFunction(function, null, options.rowCheck());
        this.runOptions = options.run;
    }

    /** Throws {@link IllegalArgumentException} if the signature shows that {@code function} can't be batched. */
    static void requireBatchAxis(ModelFunction function) {
        String obstacle = BatchAxis.obstacle(function);
        if (obstacle != null) {
            throw new IllegalArgumentException(
                    "Function " + Names.quote(function.name()) + " cannot be batched: " + obstacle);
        }
    }

    @Nullable
    String getUnbatchedReason() {
        return rows.getUnbatchedReason();
    }

    /**
     * A batch that fails is halved until the bad requests run alone.
     *
     * @param onFinished gets the requests of each call as soon as they have their outcomes
     */
    void run(List<Request> requests, Consumer<List<Request>> onFinished) {
        try {
            if (!tryRunAsOneCall(requests)) {
                requests.forEach(request -> run(List.of(request), onFinished));
                return;
            }
        } catch (Throwable e) {
            if (requests.size() > 1) {
                run(requests.subList(0, requests.size() / 2), onFinished);
                run(requests.subList(requests.size() / 2, requests.size()), onFinished);
                return;
            }
            requests.getFirst().fail(e);
        }
        onFinished.accept(requests);
    }

    private boolean tryRunAsOneCall(List<Request> requests) {
        Request first = requests.getFirst();
        // Asked for a lone request too, so that the statistics don't depend on the load.
        boolean mayJoin = rows.mayJoin(first.inputs, first.batchedInputs);
        if (requests.size() == 1) {
            first.succeed(function.run(first.inputs, runOptions));
            return true;
        }
        if (!mayJoin) {
            return false;
        }
        Outputs joined = function.run(Request.join(requests), runOptions);
        String mismatch = rows.findRowCountMismatch(
                joined, requests.stream().mapToLong(request -> request.rowCount).sum());
        if (mismatch != null) {
            rows.reportObstacle(mismatch);
            return false;
        }
        Request.split(joined, requests);
        return true;
    }
}
