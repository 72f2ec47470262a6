package dev.tenon.tensorflow.internal.model;

import static dev.tenon.raw.tensorflow.CoreApi.TF_TensorType;

import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.Marshalling;
import dev.tenon.tensorflow.internal.NativeTensors;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** Keeps some of an entry's outputs in native memory, as inputs of the session's next call. */
final class FeedbackRunner implements Runner {
    private final Entry entry;
    private final Runner runner;
    private final Map<String, String> feedback;
    private final FeedbackValues values;

    /** {@code feedback} maps the name of an output to that of an input. */
    FeedbackRunner(Entry entry, Runner runner, Map<String, String> feedback, FeedbackValues values) {
        this.entry = entry;
        this.runner = runner;
        this.feedback = feedback;
        this.values = values;
    }

    /** Throws {@link IllegalArgumentException} for a name that no entry has, and for two outputs with one input. */
    static void validate(Map<String, String> feedback, List<Entry> entries) {
        requireKnown("output", feedback.keySet(), entries.stream().flatMap(entry -> entry.outputs().stream()));
        requireKnown("input", feedback.values(), entries.stream().flatMap(entry -> entry.inputs().stream()));
        for (Entry entry : entries) {
            Set<String> inputs = new HashSet<>();
            for (Entry.Port output : entry.outputs()) {
                String input = feedback.get(output.spec().name());
                if (input != null && !inputs.add(input)) {
                    throw new IllegalArgumentException("feedback maps two outputs of " + Names.quote(entry.name())
                            + " to the input " + Names.quote(input));
                }
            }
        }
    }

    private static void requireKnown(String kind, Collection<String> names, Stream<Entry.Port> ports) {
        List<String> valid = ports.map(port -> port.spec().name()).distinct().toList();
        for (String name : names) {
            if (!valid.contains(name)) {
                throw new IllegalArgumentException("feedback: the model has " + Names.unknown(kind, name, valid));
            }
        }
    }

    boolean readsFeedback() {
        return entry.inputs().stream().anyMatch(this::isFedBack);
    }

    boolean writesFeedback() {
        return entry.outputs().stream().anyMatch(this::isKept);
    }

    private boolean isFedBack(Entry.Port input) {
        return feedback.containsValue(input.spec().name());
    }

    private boolean isKept(Entry.Port output) {
        return feedback.containsKey(output.spec().name());
    }

    /** The entry as callers see it: fed-back inputs are optional, and fed-back outputs are left out. */
    Entry getVisibleEntry() {
        List<Entry.Port> inputs = entry.inputs().stream()
                .map(input -> isFedBack(input) ? makeOptional(input) : input)
                .toList();
        return new Entry(
                entry.name(),
                inputs,
                entry.outputs().stream().filter(output -> !isKept(output)).toList(),
                entry.targets());
    }

    private static Entry.Port makeOptional(Entry.Port input) {
        TensorSpec spec = input.spec();
        return new Entry.Port(
                new TensorSpec(spec.name(), spec.dtype(), spec.shape(), spec.kind(), true), input.tensor(), null);
    }

    @Override
    public Tensor[] run(Tensor[] inputs, int threads) {
        try (NativeTensors temporary = new NativeTensors()) {
            List<@Nullable TF_Tensor> nativeInputs = new ArrayList<>();
            for (int i = 0; i < inputs.length; i++) {
                nativeInputs.add(
                        inputs[i] != null
                                ? temporary.copyOf(inputs[i])
                                : findOmittedInput(entry.inputs().get(i), temporary));
            }
            List<TF_Tensor> outputs = temporary.adopt(runner.runNative(nativeInputs, threads));
            Tensor[] visible = IntStream.range(0, outputs.size())
                    .filter(i -> !isKept(entry.outputs().get(i)))
                    .mapToObj(i -> Marshalling.fromNative(outputs.get(i)))
                    .toArray(Tensor[]::new);
            for (int i = 0; i < outputs.size(); i++) {
                String input = feedback.get(entry.outputs().get(i).spec().name());
                if (input != null) {
                    values.put(input, temporary.release(outputs.get(i)));
                }
            }
            return visible;
        }
    }

    private @Nullable TF_Tensor findOmittedInput(Entry.Port input, NativeTensors temporary) {
        TensorSpec spec = input.spec();
        TF_Tensor value = values.get(spec.name());
        if (value != null) {
            checkMatches(spec, value);
            return value;
        }
        if (!spec.optional()) {
            throw new IllegalArgumentException(
                    "input " + Names.quote(spec.name()) + " has no fed-back value yet, so this call must give it");
        }
        return input.fallback() == null ? null : temporary.copyOf(input.fallback());
    }

    /** Rewrites rely on the inputs' shapes, and core checks only those that the caller gives. */
    private static void checkMatches(TensorSpec spec, TF_Tensor value) {
        long[] shape = Marshalling.readShape(value);
        Shape expected = Shape.of(spec);
        boolean matches = DataTypes.dtype(TF_TensorType(value)) == spec.dtype()
                && (expected.rank() < 0
                        || (expected.rank() == shape.length
                                && IntStream.range(0, shape.length)
                                        .allMatch(
                                                axis -> expected.dim(axis) < 0 || expected.dim(axis) == shape[axis])));
        if (!matches) {
            throw new IllegalArgumentException("the fed-back value is " + DataTypes.name(TF_TensorType(value))
                    + Arrays.toString(shape) + ", but the input is " + spec);
        }
    }

    @Override
    public Plan plan() {
        return runner.plan();
    }
}
