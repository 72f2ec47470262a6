package dev.tenon.torch.internal.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.archive.CallingConvention.Port;
import dev.tenon.torch.internal.archive.Expression.Symbol;
import dev.tenon.torch.internal.run.InputView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/**
 * What an export assumed of its inputs beyond their specs: the ranges of dynamic sizes, how they relate, the branches
 * that they chose, and the values of arguments that became constants. Outside these the graph is not the model, and may
 * give a wrong result without failing. Immutable.
 */
public final class InputRules {
    /** Export takes every dynamic size to be at least 2, but PyTorch lets 0 and 1 through, and so does Tenon. */
    private static final int ASSUMED_MINIMUM = 2;

    /** The "axis" of an input that is itself a dynamic int. */
    private static final int VALUE = -1;

    /**
     * One dynamic size.
     *
     * @param solves the symbol that this size is the first to give a value, as {@code size = scale * symbol + shift};
     *     or -1
     */
    private record Dimension(
            int input, int axis, Expression size, double min, double max, int solves, double scale, double shift) {}

    private record Place(int input, int axis, Expression size) {}

    private final List<Port> inputs;
    private final Map<String, Symbol> symbols = new HashMap<>();
    private final Dimension[] dimensions;
    private final InputGuards guards;
    private final int[] constants;

    InputRules(ProgramFile program, List<Port> inputs) {
        this.inputs = inputs;
        dimensions = dimensions(places(program.graph()), program.rangeConstraints());
        guards = new InputGuards(Objects.requireNonNullElse(program.guardsCode(), List.of()), inputs);
        constants = IntStream.range(0, inputs.size())
                .filter(input -> inputs.get(input).operand() instanceof Operand.Literal)
                .toArray();
    }

    /** Runs after the checks against the specs. */
    public void check(InputView values) {
        for (int input : constants) {
            checkConstant(inputs.get(input), values.values()[input]);
        }
        double[] known = new double[symbols.size()];
        Arrays.fill(known, Double.NaN);
        for (Dimension dimension : dimensions) {
            checkSize(dimension, values, known);
        }
        guards.check(values);
    }

    private void checkSize(Dimension dimension, InputView values, double[] known) {
        int input = dimension.input();
        Tensor value = values.values()[input];
        if (dimension.axis() == VALUE
                && (value == null || value.rank() != 0 || !value.dtype().isInteger())) {
            throw refusal(dimension, "an int", values);
        }
        double size =
                dimension.axis() == VALUE ? values.getNumber(input) : (double) values.getShape(input)[dimension.axis()];
        if (dimension.solves() >= 0) {
            double solution = (size - dimension.shift()) / dimension.scale();
            if (solution != Math.rint(solution)) {
                String rest = dimension.shift() == 0 ? "" : " plus " + (long) dimension.shift();
                throw refusal(dimension, "a multiple of " + (long) dimension.scale() + rest, values);
            }
            known[dimension.solves()] = solution;
        } else {
            double expected = dimension.size().evaluate(known);
            if (expected != size && !Double.isNaN(expected)) {
                String others = describeUsersOf(dimension.size(), dimension.input(), values);
                throw refusal(
                        dimension, (long) expected + (others.isEmpty() ? "" : " (to fit " + others + ")"), values);
            }
        }
        if (size < dimension.min() || size > dimension.max()) {
            String bound =
                    size < dimension.min() ? "at least " + (long) dimension.min() : "at most " + (long) dimension.max();
            boolean both = Double.isFinite(dimension.min()) && Double.isFinite(dimension.max());
            throw refusal(dimension, both ? (long) dimension.min() + " to " + (long) dimension.max() : bound, values);
        }
    }

    private static void checkConstant(Port port, @Nullable Tensor value) {
        Object fixed = ((Operand.Literal) port.operand()).value();
        if (value != null && !isEqual(fixed, value)) {
            throw new IllegalArgumentException(
                    "input " + Names.quote(port.spec().name()) + " was fixed to "
                            + (fixed == null ? "None" : Names.quote(fixed.toString()))
                            + " when the model was exported, but got "
                            + value);
        }
    }

    private static boolean isEqual(@Nullable Object fixed, Tensor value) {
        DType dtype = value.dtype();
        if (value.rank() != 0) {
            return false;
        }
        if (fixed instanceof Double real && (dtype.isFloatingPoint() || dtype.isInteger())) {
            double given = value.cast(DType.FLOAT64).getDouble();
            return real.equals(given) || given == (dtype == DType.FLOAT32 ? (double) real.floatValue() : real);
        }
        return fixed instanceof Long whole
                ? dtype.isInteger() && whole == longOf(value)
                : (fixed instanceof Boolean flag && dtype == DType.BOOL && flag == value.getBoolean())
                        || (fixed instanceof String text
                                && dtype == DType.STRING
                                && Arrays.equals(text.getBytes(UTF_8), value.getBytes()));
    }

    private static long longOf(Tensor scalar) {
        return scalar.cast(DType.INT64).getLong();
    }

    private IllegalArgumentException refusal(Dimension dimension, String expected, InputView values) {
        String where = dimension.axis() == VALUE ? "" : " along axis " + dimension.axis();
        return new IllegalArgumentException(
                "input " + Names.quote(inputs.get(dimension.input()).spec().name()) + " takes " + expected + where
                        + ", but got " + values.describe(dimension.input()));
    }

    /** The inputs that gave the expression's symbols their values. */
    private String describeUsersOf(Expression expression, int except, InputView values) {
        List<Integer> used = expression.symbols().stream().map(Symbol::index).toList();
        return Arrays.stream(dimensions)
                .filter(dimension -> used.contains(dimension.solves()) && dimension.input() != except)
                .map(dimension ->
                        Names.quote(inputs.get(dimension.input()).spec().name()) + " as "
                                + values.describe(dimension.input()))
                .distinct()
                .collect(Collectors.joining(" and "));
    }

    /** The dynamic sizes of the inputs. */
    private List<Place> places(FxGraph graph) {
        List<Place> places = new ArrayList<>();
        for (int input = 0; input < inputs.size(); input++) {
            Port port = inputs.get(input);
            if (!(port.operand() instanceof Operand.Ref ref)) {
                continue;
            }
            boolean tensor = ref.sort() == Operand.Sort.TENSOR;
            TensorMeta.Size own = graph.symIntValues().get(ref.name());
            List<TensorMeta.Size> sizes =
                    tensor ? graph.tensor(ref.name()).sizes() : own == null ? List.of() : List.of(own);
            for (int axis = 0; axis < sizes.size(); axis++) {
                String text = sizes.get(axis).expression();
                Expression size = text == null
                        ? new Expression.Constant((double) sizes.get(axis).value())
                        : parse(text);
                if (size == null) {
                    throw Refusals.unsupported("Tenon can't evaluate the size " + Names.quote(String.valueOf(text))
                            + " of input " + Names.quote(port.spec().name()) + "; export it with a fixed size");
                }
                if (text != null || !tensor) {
                    places.add(new Place(input, tensor ? axis : VALUE, size));
                }
            }
        }
        return places;
    }

    /** In an order in which each symbol is solved for before it is used: bare ones, then linear ones, then the rest. */
    private Dimension[] dimensions(List<Place> places, Map<String, ProgramFile.Range> ranges) {
        Map<Expression, ProgramFile.Range> rangeOf = new HashMap<>();
        ranges.forEach((text, range) -> rangeOf.put(parse(text), range));
        places.sort(Comparator.comparing((Place place) -> !(place.size() instanceof Symbol))
                .thenComparing(place -> !isLinear(place.size())));

        boolean[] solved = new boolean[symbols.size()];
        double[] probe = new double[symbols.size()];
        List<Dimension> result = new ArrayList<>();
        for (Place place : places) {
            Expression size = place.size();
            int solves = -1;
            double shift = 0;
            double scale = 0;
            if (isLinear(size)) {
                int symbol = size.symbols().getFirst().index();
                shift = size.evaluate(probe);
                probe[symbol] = 1;
                scale = size.evaluate(probe) - shift;
                probe[symbol] = 0;
                solves = solved[symbol] || scale == 0 ? -1 : symbol;
                solved[symbol] |= solves >= 0;
            }
            ProgramFile.Range range = rangeOf.getOrDefault(size, new ProgramFile.Range(null, null));
            Double low = range.minVal();
            double min = low != null && low > ASSUMED_MINIMUM ? low : Double.NEGATIVE_INFINITY;
            if (place.axis() == VALUE && low != null && low <= ASSUMED_MINIMUM) {
                // An int, unlike a size, can be negative.
                min = Math.min(low, 0);
            }
            double max = Objects.requireNonNullElse(range.maxVal(), Double.POSITIVE_INFINITY);
            result.add(new Dimension(place.input(), place.axis(), size, min, max, solves, scale, shift));
        }
        return result.toArray(Dimension[]::new);
    }

    private static boolean isLinear(Expression size) {
        return size.isPolynomial() && size.symbols().size() == 1;
    }

    private @Nullable Expression parse(String text) {
        return ExpressionParser.parse(
                text, name -> symbols.computeIfAbsent(name, _ -> new Symbol(symbols.size())), _ -> null);
    }
}
