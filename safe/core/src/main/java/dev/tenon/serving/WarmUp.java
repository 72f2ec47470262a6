package dev.tenon.serving;

import dev.tenon.ErrorCode;
import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.batch.BatchAxis;
import dev.tenon.batch.Zeros;
import dev.tenon.serving.SlotModel.Call;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Names;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/** Runs a candidate before any caller does, and holds its results against those of the model in service. */
final class WarmUp {
    /** The runtimes profile and compile during the first few calls. */
    private static final int CALLS = 3;

    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private WarmUp() {}

    /** Throws if the candidate fails where the current model succeeds, or gives another kind of result. */
    static void run(String name, SlotModel current, SlotModel candidate) {
        ModelFunction before = current.function(name);
        ModelFunction after = candidate.function(name);
        if (before.changesState()) {
            return;
        }
        Call[] choices = {call(candidate.options.sample()), current.served.get(name), call(Zeros.inputsOf(before))};
        for (Call call : choices) {
            Outputs expected = call == null ? null : tryRun(before, call);
            if (call != null && expected != null) {
                compare(
                        before,
                        expected,
                        after.run(call.inputs(), call.options().withTimeout(TIMEOUT)));
                for (int i = 0; i < CALLS; i++) {
                    after.run(call.inputs(), call.options());
                }
                return;
            }
        }
    }

    private static @Nullable Call call(@Nullable Map<String, Tensor> inputs) {
        return inputs == null ? null : new Call(inputs, RunOptions.defaults());
    }

    private static @Nullable Outputs tryRun(ModelFunction function, Call call) {
        try {
            return function.run(call.inputs(), call.options().withTimeout(TIMEOUT));
        } catch (IllegalArgumentException _) {
            return null;
        } catch (TenonException e) {
            // These say nothing about the inputs, and skipping them would accept the candidate unchecked.
            if (e.code() == ErrorCode.CANCELLED
                    || e.code() == ErrorCode.DEADLINE_EXCEEDED
                    || e.code() == ErrorCode.RESOURCE_EXHAUSTED) {
                throw e;
            }
            return null;
        }
    }

    private static void compare(ModelFunction function, Outputs expected, Outputs actual) {
        if (!expected.names().equals(actual.names())) {
            throw new IllegalArgumentException(Compatibility.changedOutputs(expected.names(), actual.names()));
        }
        for (String name : expected.names()) {
            Tensor before = expected.get(name);
            Tensor after = actual.get(name);
            if (!sameType(Compatibility.find(function.outputs(), name), before, after)) {
                throw new IllegalArgumentException("output " + Names.quote(name) + " was " + Tensors.typeOf(before)
                        + ", but is now " + Tensors.typeOf(after));
            }
            if (hasNaN(after) && !hasNaN(before)) {
                throw new IllegalArgumentException(
                        "output " + Names.quote(name) + " has NaN where the current model gives numbers");
            }
        }
    }

    /** The weights may decide the length of an axis that is declared to vary, or else of the first. */
    private static boolean sameType(@Nullable TensorSpec spec, Tensor before, Tensor after) {
        List<Long> declared = spec == null ? null : spec.shape();
        if (before.dtype() != after.dtype() || before.rank() != after.rank()) {
            return false;
        }
        return (declared == null || declared.size() != before.rank())
                ? BatchAxis.rowType(before).equals(BatchAxis.rowType(after))
                : IntStream.range(0, before.rank())
                        .allMatch(axis -> declared.get(axis) < 0 || before.dim(axis) == after.dim(axis));
    }

    private static boolean hasNaN(Tensor tensor) {
        return tensor.dtype().isFloatingPoint()
                && Arrays.stream(tensor.toDoubleArray()).anyMatch(Double::isNaN);
    }
}
