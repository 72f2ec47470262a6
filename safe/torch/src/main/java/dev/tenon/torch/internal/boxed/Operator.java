package dev.tenon.torch.internal.boxed;

import dev.tenon.raw.torch.Jit;
import dev.tenon.raw.torch.Stacks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jetbrains.annotations.Nullable;

/**
 * One overload of an operator that libtorch has registered. Thread-safe.
 *
 * <p>libtorch trusts a stack to match the schema, so whoever passes on a user's values checks their types first.
 */
public final class Operator {
    /** Anything else would throw inside libtorch, or intern a new namespace. */
    private static final Pattern NAME = Pattern.compile("\\w{1,100}::\\w{1,200}");

    private static final Map<String, List<Operator>> OVERLOADS = new ConcurrentHashMap<>();

    private final Schema schema;
    private volatile @Nullable Routine routine;

    private Operator(Schema schema) {
        this.schema = schema;
    }

    /** The overload of a name such as {@code aten::add.Tensor}, or {@code aten::relu} for one that has no name. */
    public static @Nullable Operator find(String fullName) {
        int dot = fullName.indexOf('.');
        String overload = dot < 0 ? "" : fullName.substring(dot + 1);
        for (Operator operator : overloads(dot < 0 ? fullName : fullName.substring(0, dot))) {
            if (operator.schema.overload().equals(overload)) {
                return operator;
            }
        }
        return null;
    }

    /** An operator that is known to exist. */
    public static Operator named(String fullName) {
        return Objects.requireNonNull(find(fullName), fullName);
    }

    /** In libtorch's order; empty for an unknown name. */
    public static List<Operator> overloads(String name) {
        List<Operator> known = OVERLOADS.get(name);
        if (known != null) {
            return known;
        }
        List<Operator> found = new ArrayList<>();
        if (NAME.matcher(name).matches()) {
            forEachSchema(name, raw -> found.add(new Operator(Schema.ofOperator(raw))));
        }
        return found.isEmpty() ? List.of() : OVERLOADS.computeIfAbsent(name, _ -> List.copyOf(found));
    }

    /** Every operator's name, such as {@code aten::add}, sorted. This takes a while. */
    public static Set<String> allNames() {
        Set<String> names = new TreeSet<>();
        forEachSchema("", raw -> names.add(raw.name()));
        return names;
    }

    private static void forEachSchema(String name, Consumer<Jit.Schema> action) {
        TorchRuntime.start();
        Jit.Operators operators = Jit.operatorsNamed(name);
        try {
            for (int i = 0; i < operators.size(); i++) {
                action.accept(Jit.schemaAt(operators, i));
            }
        } finally {
            Jit.dispose(operators);
        }
    }

    public Schema schema() {
        return schema;
    }

    /** Runs in one crossing, on at most {@code threads} threads. Missing trailing arguments get their defaults. */
    public List<@Nullable Object> call(List<?> arguments, boolean namesOn, int threads) {
        return routine()
                .call(stack(arguments), namesOn ? Stacks.NO_INFERENCE_MODE : Stacks.NAMES_OFF, threads)
                .values();
    }

    /** Runs on one thread, and returns the first result. */
    public @Nullable Object get(@Nullable Object... arguments) {
        return routine().call(stack(Arrays.asList(arguments)), 0, 1).values().get(0);
    }

    /** Runs an operator that has one result on one thread, and leaves the result native. */
    public Handle keep(@Nullable Object... arguments) {
        return keepAll(Arrays.asList(arguments), 1).get(0);
    }

    /** Leaves every result native. */
    public List<Handle> keepAll(List<?> arguments, int threads) {
        return routine().call(stack(arguments), Stacks.KEEP, threads).handles();
    }

    private StackWriter stack(List<?> leading) {
        List<?> all = leading.size() == schema.arguments().size() ? leading : schema.withDefaults(leading);
        StackWriter stack = new StackWriter(all.size());
        for (int i = 0; i < all.size(); i++) {
            stack.add(schema.arguments().get(i).type().conform(all.get(i)));
        }
        return stack;
    }

    private Routine routine() {
        Routine known = routine;
        return known != null ? known : createRoutine();
    }

    private synchronized Routine createRoutine() {
        if (routine == null) {
            routine = new Routine(Stacks.operatorCallable(schema.name(), schema.overload()));
        }
        return routine;
    }

    @Override
    public String toString() {
        return schema.text();
    }
}
