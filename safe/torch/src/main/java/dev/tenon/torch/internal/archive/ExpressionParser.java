package dev.tenon.torch.internal.archive;

import dev.tenon.torch.internal.archive.Expression.Applied;
import dev.tenon.torch.internal.archive.Expression.Constant;
import dev.tenon.torch.internal.archive.Expression.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jetbrains.annotations.Nullable;

/**
 * Parses the Python expressions in an export: sizes such as {@code Mul(Integer(2), Symbol('s0', integer=True))}, the
 * keys of ranges such as {@code 2*s0}, and guards such as {@code L['x'].size()[0] % 2 == 0}. Nothing is executed.
 */
final class ExpressionParser {
    /** These two bound the depth of the recursion, in parsing and in evaluation. */
    private static final int MAX_TOKENS = 4000;

    private static final int MAX_DEPTH = 200;

    private static final int NOT_PRECEDENCE = 3;
    private static final int MINUS_PRECEDENCE = 9;
    private static final Constant ZERO = new Constant(0);
    private static final Pattern TOKEN = Pattern.compile(
            "\\s*+(\\d++(?:\\.\\d++)?+(?:e[-+]?\\d++)?+|(?:math\\.|torch\\.)?+[\\p{L}_][\\p{L}\\w]*+|'[^']*+'|\"[^\"]*+\"|\\*\\*|//|[=!<>]=|\\S)");
    private static final Map<String, Operation> OPERATIONS = new HashMap<>();

    static {
        for (Operation operation : Operation.values()) {
            operation.names.forEach(name -> OPERATIONS.put(name, operation));
        }
    }

    private final List<String> tokens = new ArrayList<>();
    private final Function<String, @Nullable Expression> symbols;
    private final Function<String, @Nullable Expression> sources;
    private int next;
    private int depth;
    private boolean understood = true;

    private ExpressionParser(
            Function<String, @Nullable Expression> symbols, Function<String, @Nullable Expression> sources) {
        this.symbols = symbols;
        this.sources = sources;
    }

    /**
     * Null for what is not arithmetic on the inputs' sizes.
     *
     * @param sources the value of each input or size, by its path: {@code batch.ids.size.0} for a tensor's first axis
     */
    static @Nullable Expression parse(
            String text,
            Function<String, @Nullable Expression> symbols,
            Function<String, @Nullable Expression> sources) {
        ExpressionParser parser = new ExpressionParser(symbols, sources);
        Matcher token = TOKEN.matcher(text);
        while (token.lookingAt()) {
            if (parser.tokens.size() == MAX_TOKENS) {
                return null;
            }
            parser.tokens.add(token.group(1));
            token.region(token.end(), text.length());
        }
        Expression expression = parser.conditional();
        return parser.understood && parser.next == parser.tokens.size() ? expression : null;
    }

    private Expression conditional() {
        Expression value = expression(1);
        if (!skip("if")) {
            return value;
        }
        Expression condition = expression(1);
        return skip("else") ? new Expression.Conditional(condition, value, conditional()) : unknown();
    }

    private Expression expression(int precedence) {
        Expression result = ++depth > MAX_DEPTH ? unknown() : infixChain(precedence);
        depth--;
        return result;
    }

    private Expression infixChain(int precedence) {
        Expression left = operand();
        boolean compared = false;
        for (Operation infix; (infix = OPERATIONS.get(peek())) != null && infix.precedence >= precedence; ) {
            if (Character.isUpperCase(take().charAt(0))
                    || (compared && infix.precedence == Operation.EQUAL.precedence)) {
                return unknown();
            }
            compared = infix.precedence == Operation.EQUAL.precedence;
            Expression right = expression(infix == Operation.POWER ? MINUS_PRECEDENCE : infix.precedence + 1);
            left = infix == Operation.SUBTRACT
                    ? new Applied(Operation.ADD, left, negated(right))
                    : new Applied(infix, left, right);
        }
        return left;
    }

    private Expression operand() {
        String token = take();
        return switch (token) {
            case "(" -> closed(conditional());
            case "-" -> negated(expression(MINUS_PRECEDENCE));
            case "not" -> new Applied(Operation.NOT, expression(NOT_PRECEDENCE), ZERO);
            case "True" -> new Constant(1);
            case "False" -> ZERO;
            case "math.inf" -> new Constant(Double.POSITIVE_INFINITY);
            case "L" -> source();
            case "Symbol" -> symbol();
            case "" -> unknown();
            default -> {
                char first = token.charAt(0);
                if (first >= '0' && first <= '9') {
                    yield new Constant(Double.parseDouble(token));
                }
                yield skip("(") ? call(token) : Character.isLetter(first) ? orUnknown(symbols.apply(token)) : unknown();
            }
        };
    }

    private Expression call(String function) {
        Operation operation = OPERATIONS.get(function);
        if (operation == null) {
            return unknown();
        }
        Expression result = conditional();
        if (!peek().equals(",")) {
            return closed(operation == Operation.SAME ? result : new Applied(operation, result, ZERO));
        }
        while (skip(",")) {
            result = new Applied(operation, result, conditional());
        }
        return closed(result);
    }

    /** The name, and then assumptions such as {@code positive=True}, which say nothing that the range doesn't. */
    private Expression symbol() {
        Expression symbol = skip("(") ? orUnknown(symbols.apply(unquoted(take()))) : unknown();
        while (!peek().isEmpty() && !peek().equals(")")) {
            next++;
        }
        return closed(symbol);
    }

    private Expression source() {
        List<String> path = new ArrayList<>();
        while (skip("[") || skip(".")) {
            path.add(unquoted(take()));
            if (!skip("]") && skip("(") && !skip(")")) {
                return unknown();
            }
        }
        return orUnknown(sources.apply(String.join(".", path)));
    }

    private Expression orUnknown(@Nullable Expression resolved) {
        return resolved == null ? unknown() : resolved;
    }

    private static Expression negated(Expression operand) {
        return operand instanceof Constant constant
                ? new Constant(-constant.value())
                : new Applied(Operation.MULTIPLY, new Constant(-1), operand);
    }

    private static String unquoted(String token) {
        return token.length() > 1 && (token.startsWith("'") || token.startsWith("\""))
                ? token.substring(1, token.length() - 1)
                : token;
    }

    private Expression closed(Expression inner) {
        return skip(")") ? inner : unknown();
    }

    private Expression unknown() {
        understood = false;
        next = tokens.size();
        return ZERO;
    }

    private boolean skip(String token) {
        boolean there = peek().equals(token);
        next += there ? 1 : 0;
        return there;
    }

    private String take() {
        return next < tokens.size() ? tokens.get(next++) : "";
    }

    private String peek() {
        return next < tokens.size() ? tokens.get(next) : "";
    }
}
