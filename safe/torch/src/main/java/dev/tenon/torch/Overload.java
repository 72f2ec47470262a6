package dev.tenon.torch;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.scheduler.Scheduler;
import dev.tenon.scheduler.Workload;
import dev.tenon.support.Host;
import dev.tenon.torch.Formal.Sort;
import dev.tenon.torch.internal.aten.ArgumentValidator;
import dev.tenon.torch.internal.aten.NamesSwitch;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** One overload of an operator, called with Java values. Thread-safe. */
final class Overload {
    /** The rest of what has no tensor in its schema is TorchScript's own arithmetic, strings and lists. */
    private static final Set<String> WITHOUT_TENSORS =
            Set.of("aten::promote_types", "aten::can_cast", "aten::manual_seed");

    /** TorchScript's stand-ins for Python functions, which aren't ATen's. */
    private static final Pattern SCRIPT_ONLY = Pattern.compile("aten::(__interpolate|__upsample.*|_ncf_.*)");

    private static final Object ABSENT = new Object();

    private final Operator operator;
    private final Formal[] formals;
    private final Formal[] results;
    private final int positional;
    /** Whether the items of the last positional argument may be given one by one, as in {@code view(x, 2, 3)}. */
    private final boolean spreads;

    private final ArgumentValidator validator;
    private final Workload workload;

    Overload(Operator operator) {
        this.operator = operator;
        formals = operator.schema().arguments().stream().map(Formal::of).toArray(Formal[]::new);
        results = operator.schema().returns().stream().map(Formal::of).toArray(Formal[]::new);
        positional = (int) Arrays.stream(formals)
                .filter(formal -> !formal.argument().keywordOnly())
                .count();
        boolean onlyList = positional == 1 || (positional == 2 && formals[0].sort() == Sort.TENSOR);
        spreads = onlyList && formals[positional - 1].isList();
        validator = new ArgumentValidator(operator);
        workload = new Workload(operator.schema().fullName(), Host.CORES, null, TenonException::of);
    }

    /** Whether Java can give its arguments and take its results. */
    boolean isCallable() {
        return !SCRIPT_ONLY.matcher(operator.schema().name()).matches()
                && Arrays.stream(formals).allMatch(formal -> formal.sort() != Sort.FOREIGN || formal.isOptional())
                && Arrays.stream(results).noneMatch(result -> result.sort() == Sort.FOREIGN)
                && (WITHOUT_TENSORS.contains(operator.schema().name())
                        || Stream.concat(Arrays.stream(formals), Arrays.stream(results))
                                .anyMatch(formal -> formal.sort() == Sort.TENSOR));
    }

    Operator operator() {
        return operator;
    }

    /** One boxed value for each argument of the schema, or null if the given ones don't fit. */
    @Nullable
    List<@Nullable Object> bind(Object[] given, int givenPositional) {
        boolean gathered = spreads
                && givenPositional >= positional
                && given[positional - 1] != null
                && Formal.itemsOf(given[positional - 1]) == null
                && (givenPositional > positional
                        || formals[positional - 1].argument().size() < 1);
        if (givenPositional > positional && !gathered) {
            return null;
        }
        List<@Nullable Object> boxed = new ArrayList<>(formals.length);
        int keywords = 0;
        for (int i = 0; i < formals.length; i++) {
            Formal formal = formals[i];
            Object value;
            if (i < Math.min(positional, givenPositional)) {
                value = gathered && i == positional - 1 ? Arrays.copyOfRange(given, i, givenPositional) : given[i];
            } else {
                value = keyword(formal.argument().name(), given, givenPositional);
                if (ABSENT.equals(value)) {
                    if (!formal.argument().hasDefault()) {
                        return null;
                    }
                    boxed.add(formal.argument().defaultValue());
                    continue;
                }
                keywords++;
            }
            Object one = formal.box(value);
            if (Formal.isMisfit(one)) {
                return null;
            }
            boxed.add(one);
        }
        return givenPositional + keywords == given.length ? boxed : null;
    }

    List<@Nullable Object> run(List<@Nullable Object> arguments) {
        boolean namesOn = NamesSwitch.get();
        // The mode travels with the call, so the scheduler may run it on any thread.
        List<@Nullable Object> values = Scheduler.run(workload, countElements(arguments), null, (threads, _) -> {
            validator.check(arguments, threads);
            return operator.call(arguments, namesOn, threads);
        });
        for (int i = 0; i < values.size(); i++) {
            Object value = values.get(i);
            values.set(
                    i,
                    value instanceof Long code && results[i].sort() == Sort.DTYPE
                            ? ScalarTypes.dtype(code)
                            : unbox(value, namesOn));
        }
        return Collections.unmodifiableList(values);
    }

    private static long countElements(@Nullable Object boxed) {
        return switch (boxed) {
            case Tensor tensor -> tensor.size();
            case Boxed.Named named -> named.tensor().size();
            case List<?> items -> {
                long count = 0;
                for (Object item : items) {
                    count += countElements(item);
                }
                yield count;
            }
            case null, default -> 0;
        };
    }

    private static @Nullable Object keyword(String name, Object[] given, int first) {
        for (int i = first; i < given.length; i++) {
            if (given[i] instanceof Aten.Keyword keyword && keyword.name().equals(name)) {
                return keyword.value();
            }
        }
        return ABSENT;
    }

    /** With names off they are hidden rather than erased, so an operator that returns its input would show them. */
    private static @Nullable Object unbox(@Nullable Object value, boolean namesOn) {
        return switch (value) {
            case Boxed.Named named ->
                namesOn ? new NamedTensor(named.tensor(), named.names()) : NamedTensor.of(named.tensor());
            case Tensor tensor -> NamedTensor.of(tensor);
            case Boxed.ListOf list ->
                list.items().stream().map(item -> unbox(item, namesOn)).toList();
            case Boxed.Complex(double real, double imaginary) ->
                NamedTensor.of(
                        Tensor.ofComplex(new double[] {real, imaginary}, 1).reshape());
            case Boxed.Device _ -> "cpu";
            case null, default -> value;
        };
    }
}
