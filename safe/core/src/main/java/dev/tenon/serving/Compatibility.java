package dev.tenon.serving;

import dev.tenon.ModelFunction;
import dev.tenon.TensorSpec;
import dev.tenon.batch.BatchAxis;
import dev.tenon.support.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/** Compares two signatures. What either leaves unsaid is left to the {@link WarmUp}. */
final class Compatibility {
    private Compatibility() {}

    /** Each way in which a caller of {@code current} could notice {@code candidate}, other than by its values. */
    static List<String> problems(ModelFunction current, ModelFunction candidate) {
        List<String> problems = new ArrayList<>();
        if (candidate.changesState() && !current.changesState()) {
            problems.add("it now changes the model's state");
        }
        for (TensorSpec before : current.inputs()) {
            TensorSpec after = find(candidate.inputs(), before.name());
            if (after == null) {
                problems.add("input " + Names.quote(before.name()) + " is gone");
            } else if (!admits(after, before) || (before.optional() && !after.optional())) {
                problems.add("input " + before + " became " + after);
            }
        }
        if (problems.isEmpty() && hasBatchAxis(current) && !hasBatchAxis(candidate)) {
            // TorchScript declares no shapes, and one served call says nothing of other batch sizes.
            problems.add("its inputs now have a fixed batch size: " + candidate.inputs());
        }
        for (TensorSpec after : candidate.inputs()) {
            if (!after.optional() && find(current.inputs(), after.name()) == null) {
                problems.add("input " + Names.quote(after.name()) + " is new, and has no default");
            }
        }
        // Even an added output would break Outputs.single, and destructuring by position.
        if (!names(current.outputs()).equals(names(candidate.outputs()))) {
            problems.add(changedOutputs(names(current.outputs()), names(candidate.outputs())));
        }
        for (TensorSpec before : current.outputs()) {
            TensorSpec after = find(candidate.outputs(), before.name());
            if (after != null && (!overlap(before, after) || (after.optional() && !before.optional()))) {
                problems.add("output " + before + " became " + after);
            }
        }
        return problems;
    }

    static String changedOutputs(List<String> before, List<String> after) {
        return "the outputs were " + Names.list(before) + ", but are now " + Names.list(after);
    }

    static @Nullable TensorSpec find(List<TensorSpec> specs, String name) {
        return specs.stream()
                .filter(spec -> spec.name().equals(name))
                .findFirst()
                .orElse(null);
    }

    /** Whether {@code wide} takes all that {@code narrow} is known to. */
    private static boolean admits(TensorSpec wide, TensorSpec narrow) {
        if (wide.dtype() != null && narrow.dtype() != null && wide.dtype() != narrow.dtype()) {
            return false;
        }
        List<Long> outer = wide.shape();
        List<Long> inner = narrow.shape();
        return outer == null
                || inner == null
                || (outer.size() == inner.size()
                        && IntStream.range(0, outer.size())
                                .allMatch(axis ->
                                        outer.get(axis) < 0 || outer.get(axis).equals(inner.get(axis))));
    }

    private static boolean hasBatchAxis(ModelFunction function) {
        return function.inputs().stream().anyMatch(BatchAxis::isOpen);
    }

    private static boolean overlap(TensorSpec one, TensorSpec other) {
        return admits(one, other) || admits(other, one);
    }

    private static List<String> names(List<TensorSpec> specs) {
        return specs.stream().map(TensorSpec::name).toList();
    }
}
