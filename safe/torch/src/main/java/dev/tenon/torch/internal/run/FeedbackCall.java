package dev.tenon.torch.internal.run;

import static dev.tenon.torch.internal.run.FeedbackRoutes.isWithin;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Results;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.state.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/**
 * One call in a session that feeds outputs back. The result is the same as if the caller had passed them, but a tensor
 * stays native, and is copied only where a write could reach the model's weights or state through it. For one thread.
 */
final class FeedbackCall implements AutoCloseable {
    /** A callable of 0 returns its stack. */
    private static final Routine IDENTITY = new Routine(0);

    /** An output that awaits the next call. */
    sealed interface Retained {}

    /** A Python number, bool or string. */
    record Scalar(Tensor value) implements Retained {}

    /** @param exclusive whether nothing else refers to its storage, so that a call may write to it */
    record NativeTensor(Handle handle, boolean exclusive) implements Retained {}

    private final FeedbackRoutes routes;
    private final Map<String, Retained> retained;
    private final Program program;
    private final Compiled compiled;
    private final boolean hasState;
    private final List<FeedbackRoutes.Route> outputRoutes;

    private final Handles scratch = new Handles();
    private final Map<String, Handle> fedTensors = new LinkedHashMap<>();
    private final Map<Integer, long[]> fedShapes = new HashMap<>();

    /** For each exclusive storage among the inputs, whether it has an owner after this call. */
    private final Map<Long, Boolean> claimedByStorage = new HashMap<>();

    private final Map<String, Retained> produced = new LinkedHashMap<>();
    private final List<String> returnedNames = new ArrayList<>();
    private final StackWriter returned = new StackWriter(1);

    /** @param retained by input name; it owns its handles, and is updated when the call succeeds */
    FeedbackCall(
            FeedbackRoutes routes,
            Map<String, Retained> retained,
            Program program,
            Compiled compiled,
            boolean hasState) {
        this.routes = routes;
        this.retained = retained;
        this.program = program;
        this.compiled = compiled;
        this.hasState = hasState;
        this.outputRoutes = routes.listRoutesFrom(program.signature().outputs());
    }

    Results run(Arguments given, List<Handle> state, int threads, Cancellation cancellation) {
        Arguments arguments = addRetainedInputs(given);
        program.check().accept(new InputView(arguments.values(), fedShapes));
        List<Handle> results = compiled.runNative(arguments, state, fedTensors, threads, cancellation);
        results.forEach(scratch::add);
        for (int i = 0; i < results.size(); i++) {
            route(program.results().get(i), results.get(i));
        }
        Results outputs = FlatOutputs.of(List.copyOf(returnedNames), read(returned));
        commit();
        return outputs;
    }

    static void release(Retained value) {
        if (value instanceof NativeTensor tensor) {
            tensor.handle().close();
        }
    }

    private Arguments addRetainedInputs(Arguments given) {
        List<TensorSpec> specs = program.signature().inputs();
        List<String> givenNames = Stream.of(
                        IntStream.range(0, specs.size())
                                .filter(i -> given.values()[i] != null)
                                .mapToObj(i -> specs.get(i).name()),
                        given.nested().keySet().stream(),
                        given.none().stream())
                .flatMap(names -> names)
                .toList();
        Arguments arguments = new Arguments(given.values().clone(), new LinkedHashMap<>(given.nested()), given.none());
        for (int i = 0; i < specs.size(); i++) {
            TensorSpec spec = specs.get(i);
            boolean present = givenNames.contains(spec.name()) && !given.none().contains(spec.name());
            for (Map.Entry<String, Retained> entry : retained.entrySet()) {
                if (isWithin(entry.getKey(), spec.name()) && !isOverridden(entry.getKey(), spec, givenNames)) {
                    feed(entry, i, arguments);
                    present = true;
                }
            }
            if (!present && !spec.optional() && spec.kind() != TensorSpec.Kind.NESTED) {
                throw new IllegalArgumentException("missing input " + Names.quote(spec.name()) + " (" + spec.describe()
                        + "); the first call of a session, and the first after a reset, must give it");
            }
        }
        return arguments;
    }

    /** Giving any item of a list or dict replaces all that were fed back into it. */
    private boolean isOverridden(String input, TensorSpec spec, List<String> givenNames) {
        String prefix = Objects.requireNonNull(routes.findInputPrefix(input));
        String scope = prefix.length() > spec.name().length() ? prefix : spec.name();
        return givenNames.stream().anyMatch(name -> isWithin(name, scope) || isWithin(scope, name));
    }

    private void feed(Map.Entry<String, Retained> entry, int specIndex, Arguments arguments) {
        TensorSpec spec = program.signature().inputs().get(specIndex);
        String name = entry.getKey();
        switch (entry.getValue()) {
            case Scalar(Tensor value)
            when name.equals(spec.name()) -> {
                requireMatch(spec, value.dtype() == spec.dtype(), List.of());
                arguments.values()[specIndex] = value;
            }
            case Scalar(Tensor value) -> arguments.nested().put(name, value);
            case NativeTensor tensor -> {
                if (spec.kind() != TensorSpec.Kind.NESTED && spec.shape() != null) {
                    List<Long> shape = tensor.handle().shape();
                    requireMatch(spec, tensor.handle().dtype() == spec.dtype(), shape);
                    fedShapes.put(
                            specIndex, shape.stream().mapToLong(Long::longValue).toArray());
                }
                NativeTensor fed = tensor;
                if (!tensor.exclusive() && compiled.writesInput(name)) {
                    fed = new NativeTensor(Handle.of(Values.cloneContiguous(tensor.handle(), scratch)), true);
                    release(entry.setValue(fed));
                }
                if (fed.exclusive()) {
                    claimedByStorage.put(Values.getMemoryKey(fed.handle()), !isReplaced(name));
                }
                fedTensors.put(name, fed.handle());
            }
        }
    }

    private static void requireMatch(TensorSpec spec, boolean sameDtype, List<Long> shape) {
        List<Long> expected = spec.shape();
        boolean matches = expected == null
                || spec.kind() != TensorSpec.Kind.TENSOR
                || (sameDtype
                        && expected.size() == shape.size()
                        && IntStream.range(0, shape.size())
                                .allMatch(axis -> expected.get(axis) < 0
                                        || expected.get(axis).equals(shape.get(axis))));
        if (!matches) {
            throw new IllegalArgumentException("input " + Names.quote(spec.name()) + " takes " + spec.describe()
                    + ", but the previous call's output has " + (sameDtype ? "shape " + shape : "another dtype"));
        }
    }

    private void route(String output, Handle value) {
        String input = routes.findInput(output);
        boolean isContainer = value.isList() || value.isDict() || value.isTuple();
        if (isContainer && routes.touches(output)) {
            List<Handle> items = Values.getChildren(value, scratch);
            List<Handle> keys = value.isDict() ? Values.getKeys(value, scratch) : List.of();
            for (int i = 0; i < items.size(); i++) {
                String key = keys.isEmpty() ? Integer.toString(i) : FlatOutputs.key(output, readOne(keys.get(i)));
                route(output + "." + key, items.get(i));
            }
        } else if (input == null) {
            returnedNames.add(output);
            returned.add(value);
        } else if (value.isTensor()) {
            produced.put(input, retain(value));
        } else if (!value.isNone()) {
            produced.put(input, new Scalar(FlatOutputs.leaf(output, readOne(value))));
        }
    }

    /** A graph assumes contiguous inputs. A result may be a view of a weight, of the state or of another result. */
    private NativeTensor retain(Handle result) {
        Handle tensor = scratch.run("aten::contiguous", result);
        Boolean claimed = claimedByStorage.replace(Values.getMemoryKey(tensor), true);
        boolean copies = program.usesAutograd() || (claimed == null ? hasState : claimed);
        return new NativeTensor(
                Handle.of(copies ? Values.cloneContiguous(tensor, scratch) : tensor), copies || claimed != null);
    }

    private boolean isReplaced(String input) {
        return outputRoutes.stream().anyMatch(route -> isWithin(input, route.input()));
    }

    private void commit() {
        for (String name : List.copyOf(retained.keySet())) {
            if (isReplaced(name)) {
                release(Objects.requireNonNull(retained.remove(name)));
            }
        }
        retained.putAll(produced);
        produced.clear();
    }

    private static Object readOne(Handle value) {
        return Objects.requireNonNull(read(new StackWriter(1).add(value)).getFirst());
    }

    private static List<@Nullable Object> read(StackWriter values) {
        return IDENTITY.call(values, 0, 1).withExactStrings().values();
    }

    @Override
    public void close() {
        produced.values().forEach(FeedbackCall::release);
        scratch.close();
    }
}
