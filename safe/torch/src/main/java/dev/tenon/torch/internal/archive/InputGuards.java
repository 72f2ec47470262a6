package dev.tenon.torch.internal.archive;

import dev.tenon.support.Names;
import dev.tenon.support.Text;
import dev.tenon.torch.internal.archive.CallingConvention.Port;
import dev.tenon.torch.internal.archive.Expression.Applied;
import dev.tenon.torch.internal.archive.Expression.Constant;
import dev.tenon.torch.internal.archive.Expression.Operation;
import dev.tenon.torch.internal.archive.Expression.Symbol;
import dev.tenon.torch.internal.run.InputView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;

/**
 * The guards of an export: Python conditions on the inputs, outside which the graph is not the model. Each is evaluated
 * on every call, and one that can't be evaluated fails the load. Immutable.
 */
final class InputGuards {
    /** The axis of an input that is itself a number. */
    private static final int VALUE = -1;

    private static final int MAX_QUOTED_LENGTH = 1000;

    /** An input is contiguous and no view, so it is its own {@code _base}. */
    private static final Pattern PROPERTY =
            Pattern.compile("(.*?)(?:\\._base)?\\.(?:(size|stride)\\.(\\d{1,2})|storage_offset)", Pattern.DOTALL);

    private static final Pattern LAYOUT_PROPERTY = Pattern.compile("\\.(_base|stride\\(|storage_offset\\()");

    private record Variable(int input, int axis) {}

    private record Guard(Expression condition, String code) {}

    private final List<Port> inputs;
    private final Map<String, Integer> inputIndexByPath = new HashMap<>();
    private final Map<Variable, Symbol> symbols = new HashMap<>();
    private final List<Variable> variables = new ArrayList<>();
    private final List<Guard> guards = new ArrayList<>();

    InputGuards(List<String> codes, List<Port> inputs) {
        this.inputs = inputs;
        for (int i = 0; i < inputs.size(); i++) {
            // With strict=True, guards refer to the flattened arguments.
            inputIndexByPath.put("flat_args." + i, i);
        }
        for (int i = 0; i < inputs.size(); i++) {
            inputIndexByPath.put(inputs.get(i).source(), i);
        }
        for (String code : codes) {
            Expression condition = ExpressionParser.parse(code, _ -> null, this::resolve);
            if (condition == null) {
                throw Refusals.unsupported("Tenon can't evaluate its guard " + format(code)
                        + "; export it with a fixed size for the axes that the guard names");
            }
            guards.add(new Guard(condition, code));
        }
    }

    void check(InputView values) {
        if (guards.isEmpty()) {
            return;
        }
        double[] known = new double[variables.size()];
        for (int i = 0; i < known.length; i++) {
            Variable variable = variables.get(i);
            known[i] = variable.axis() == VALUE
                    ? values.getNumber(variable.input())
                    : (double) values.getShape(variable.input())[variable.axis()];
        }
        for (Guard guard : guards) {
            double result = guard.condition().evaluate(known);
            if (result == 0 || Double.isNaN(result)) {
                throw new IllegalArgumentException(describeViolation(guard, values));
            }
        }
    }

    private String describeViolation(Guard guard, InputView values) {
        String actual = guard.condition().symbols().stream()
                .map(symbol -> variables.get(symbol.index()).input())
                .distinct()
                .map(input -> Names.quote(inputs.get(input).spec().name()) + " as " + values.describe(input))
                .collect(Collectors.joining(" and "));
        return "the model was exported only for inputs where " + format(guard.code())
                + (actual.isEmpty() ? "" : ", but got " + actual)
                + (LAYOUT_PROPERTY.matcher(guard.code()).find()
                        ? ". Inputs are always contiguous; export with example.clone(memory_format=torch.contiguous_format)"
                        : "");
    }

    private String format(String code) {
        String shortened = code.length() > MAX_QUOTED_LENGTH ? code.substring(0, MAX_QUOTED_LENGTH) + "..." : code;
        return Text.printable(Pattern.compile("L\\['flat_args']\\[(\\d{1,9})]|L\\['(\\w++)']")
                .matcher(shortened)
                .replaceAll(match -> Matcher.quoteReplacement(
                        match.group(2) != null ? match.group(2) : getInputName(Integer.parseInt(match.group(1))))));
    }

    private String getInputName(int index) {
        return index < inputs.size() ? inputs.get(index).spec().name() : "flat_args[" + index + "]";
    }

    /** The value of a path such as {@code batch.ids.size.0}, or null if it is no number of an input. */
    private @Nullable Expression resolve(String path) {
        Integer scalar = findInput(path);
        if (scalar != null) {
            return switch (inputs.get(scalar).operand()) {
                case Operand.Ref ref when ref.sort() != Operand.Sort.TENSOR -> getSymbol(scalar, VALUE);
                case Operand.Literal(Number number) -> new Constant(number.doubleValue());
                case Operand.Literal(Boolean flag) -> new Constant(flag ? 1 : 0);
                default -> null;
            };
        }
        Matcher property = PROPERTY.matcher(path);
        Integer input = property.matches() ? findInput(property.group(1)) : null;
        if (input == null
                || !(inputs.get(input).operand() instanceof Operand.Ref ref && ref.sort() == Operand.Sort.TENSOR)) {
            return null;
        }
        if (property.group(2) == null) {
            return new Constant(0);
        }
        int axis = Integer.parseInt(property.group(3));
        int rank = Objects.requireNonNull(inputs.get(input).spec().shape()).size();
        if (axis >= rank) {
            return null;
        }
        if (property.group(2).equals("size")) {
            return getSymbol(input, axis);
        }
        Expression stride = new Constant(1);
        for (int inner = axis + 1; inner < rank; inner++) {
            Expression size = new Applied(Operation.MAX, getSymbol(input, inner), new Constant(1));
            stride = new Applied(Operation.MULTIPLY, stride, size);
        }
        return stride;
    }

    /** The items of {@code *args} are named {@code args_0} and so on, and those of {@code **kwargs} by their keys. */
    private @Nullable Integer findInput(String path) {
        for (String spelling : List.of(path, path.replaceFirst("\\.", "_"), path.replaceFirst("^[^.]*\\.", ""))) {
            Integer index = inputIndexByPath.get(spelling);
            if (index != null) {
                return index;
            }
        }
        return null;
    }

    private Symbol getSymbol(int input, int axis) {
        return symbols.computeIfAbsent(new Variable(input, axis), variable -> {
            variables.add(variable);
            return new Symbol(variables.size() - 1);
        });
    }
}
