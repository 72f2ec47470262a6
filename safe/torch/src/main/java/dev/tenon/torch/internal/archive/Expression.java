package dev.tenon.torch.internal.archive;

import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleBinaryOperator;

/**
 * Arithmetic on dynamic sizes, with Python's meaning. Every size is exact as a double; true is 1, and NaN stands for a
 * value that isn't known.
 */
sealed interface Expression {
    double evaluate(double[] symbols);

    /** Every occurrence of a symbol. */
    default List<Symbol> symbols() {
        List<Symbol> symbols = new ArrayList<>();
        addSymbols(symbols);
        return symbols;
    }

    private void addSymbols(List<Symbol> symbols) {
        switch (this) {
            case Constant _ -> {}
            case Symbol symbol -> symbols.add(symbol);
            case Applied applied -> List.of(applied.left, applied.right).forEach(part -> part.addSymbols(symbols));
            case Conditional choice ->
                List.of(choice.condition, choice.ifTrue, choice.ifFalse).forEach(part -> part.addSymbols(symbols));
        }
    }

    /** Whether this is made of sums and products alone. */
    default boolean isPolynomial() {
        return true;
    }

    record Constant(double value) implements Expression {
        @Override
        public double evaluate(double[] symbols) {
            return value;
        }
    }

    record Symbol(int index) implements Expression {
        @Override
        public double evaluate(double[] symbols) {
            return symbols[index];
        }
    }

    /** An operation on one operand ignores its right side. */
    record Applied(Operation operation, Expression left, Expression right) implements Expression {
        @Override
        public double evaluate(double[] symbols) {
            double a = left.evaluate(symbols);
            if ((operation == Operation.AND && a == 0) || (operation == Operation.OR && a != 0)) {
                return a;
            }
            double b = right.evaluate(symbols);
            return Double.isNaN(a) || Double.isNaN(b) ? Double.NaN : operation.function.applyAsDouble(a, b);
        }

        @Override
        public boolean isPolynomial() {
            return (operation == Operation.ADD || operation == Operation.MULTIPLY)
                    && left.isPolynomial()
                    && right.isPolynomial();
        }
    }

    /** Python's {@code ifTrue if condition else ifFalse}. */
    record Conditional(Expression condition, Expression ifTrue, Expression ifFalse) implements Expression {
        @Override
        public double evaluate(double[] symbols) {
            double truth = condition.evaluate(symbols);
            return Double.isNaN(truth) ? truth : (truth != 0 ? ifTrue : ifFalse).evaluate(symbols);
        }

        @Override
        public boolean isPolynomial() {
            return false;
        }
    }

    /** An operation, how tightly it binds as an infix operator (0 if it is none), and its names in Python and SymPy. */
    @SuppressWarnings("ImmutableEnumChecker") // pure functions and List.of
    enum Operation {
        OR(1, (a, b) -> truth(a != 0 || b != 0), "or"),
        AND(2, (a, b) -> truth(a != 0 && b != 0), "and"),
        EQUAL(4, (a, b) -> truth(a == b), "=="),
        UNEQUAL(4, (a, b) -> truth(a != b), "!="),
        AT_MOST(4, (a, b) -> truth(a <= b), "<="),
        AT_LEAST(4, (a, b) -> truth(a >= b), ">="),
        LESS(4, (a, b) -> truth(a < b), "<"),
        GREATER(4, (a, b) -> truth(a > b), ">"),
        BIT_OR(5, (a, b) -> (double) ((long) a | (long) b), "|"),
        BIT_AND(6, (a, b) -> (double) ((long) a & (long) b), "&"),
        ADD(7, Double::sum, "+", "Add"),
        SUBTRACT(7, (a, b) -> a - b, "-"),
        MULTIPLY(8, (a, b) -> a * b, "*", "Mul"),
        FLOOR_DIVIDE(8, (a, b) -> b == 0 ? Double.NaN : Math.floor(a / b), "//", "FloorDiv", "CleanDiv"),
        DIVIDE(8, (a, b) -> b == 0 ? Double.NaN : a / b, "/", "Rational", "IntTrueDiv", "FloatTrueDiv"),
        MODULO(8, (a, b) -> a - b * Math.floor(a / b), "%", "Mod", "PythonMod"),
        POWER(10, Math::pow, "**", "Pow", "PowByNatural", "FloatPow"),
        MAX(0, Math::max, "max", "Max", "torch.sym_max"),
        MIN(0, Math::min, "min", "Min", "torch.sym_min"),
        NOT(0, (a, b) -> truth(a == 0), "not"),
        SAME(0, (a, b) -> a, "Integer", "ToFloat", "torch.sym_float", "float"),
        FLOOR(0, (a, b) -> Math.floor(a), "math.floor", "floor", "FloorToInt"),
        CEILING(0, (a, b) -> Math.ceil(a), "math.ceil", "ceiling", "CeilToInt"),
        TRUNCATE(0, (a, b) -> a < 0 ? Math.ceil(a) : Math.floor(a), "math.trunc", "TruncToInt", "int"),
        ROUND(0, (a, b) -> Math.rint(a * Math.pow(10, b)) / Math.pow(10, b), "round", "RoundToInt", "RoundDecimal"),
        ABSOLUTE(0, (a, b) -> Math.abs(a), "abs", "Abs"),
        ROOT(0, (a, b) -> Math.sqrt(a), "math.sqrt", "torch._sym_sqrt"),
        LOG2(
                0,
                (a, b) -> Math.getExponent(a) + Math.log(Math.scalb(a, -Math.getExponent(a))) / Math.log(2),
                "math.log2"),
        SIN(0, (a, b) -> Math.sin(a), "math.sin"),
        COS(0, (a, b) -> Math.cos(a), "math.cos"),
        TAN(0, (a, b) -> Math.tan(a), "math.tan"),
        SINH(0, (a, b) -> Math.sinh(a), "math.sinh"),
        COSH(0, (a, b) -> Math.cosh(a), "math.cosh"),
        TANH(0, (a, b) -> Math.tanh(a), "math.tanh"),
        ASIN(0, (a, b) -> Math.asin(a), "math.asin"),
        ACOS(0, (a, b) -> Math.acos(a), "math.acos"),
        ATAN(0, (a, b) -> Math.atan(a), "math.atan");

        final int precedence;
        final List<String> names;
        private final DoubleBinaryOperator function;

        Operation(int precedence, DoubleBinaryOperator function, String... names) {
            this.precedence = precedence;
            this.function = function;
            this.names = List.of(names);
        }

        private static double truth(boolean holds) {
            return holds ? 1 : 0;
        }
    }
}
