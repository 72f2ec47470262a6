package dev.tenon.executor.kernel;

import static dev.tenon.executor.x86.Opcode.VADDPS;
import static dev.tenon.executor.x86.Opcode.VANDPS;
import static dev.tenon.executor.x86.Opcode.VCVTPS2DQ;
import static dev.tenon.executor.x86.Opcode.VDIVPS;
import static dev.tenon.executor.x86.Opcode.VMAXPS;
import static dev.tenon.executor.x86.Opcode.VMINPS;
import static dev.tenon.executor.x86.Opcode.VMULPS;
import static dev.tenon.executor.x86.Opcode.VORPS;
import static dev.tenon.executor.x86.Opcode.VSQRTPS;
import static dev.tenon.executor.x86.Opcode.VSUBPS;
import static dev.tenon.executor.x86.Opcode.VXORPS;
import static dev.tenon.executor.x86.VectorAssembler.EQUAL;
import static dev.tenon.executor.x86.VectorAssembler.LESS;
import static dev.tenon.executor.x86.VectorAssembler.UNORDERED;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.x86.Opcode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Translates expressions to vector instructions, and holds the approximations of the transcendental functions. */
final class ExpressionLowering {
    private static final int SIGN_BIT = 0x8000_0000;
    private static final int MANTISSA_BITS = 23;
    /** Adding it rounds a float to an integer, whose biased exponent is then in the lowest bits. */
    private static final double ROUNDING_BIAS = 1.5 * (1 << MANTISSA_BITS) + 127;

    private final VectorProgram program;
    private final Map<Expression, Integer> values = new HashMap<>();
    private final boolean keepsInputs;

    /** With {@code keepsInputs}, each input is loaded once and stays in a register. */
    ExpressionLowering(VectorProgram program, boolean keepsInputs) {
        this.program = program;
        this.keepsInputs = keepsInputs;
    }

    int lower(Expression expression) {
        Integer known = values.get(expression);
        if (known != null) {
            return known;
        }
        int value = switch (expression) {
            case Expression.Input(int index) -> program.loadInput(index);
            case Expression.Parameter(int index) -> program.loadParameter(index);
            case Expression.Literal(float literal) -> program.constant(literal);
            case Expression.Apply(Operation operation, List<Expression> arguments) -> apply(operation, arguments);
        };
        if (expression instanceof Expression.Apply || (keepsInputs && expression instanceof Expression.Input)) {
            values.put(expression, value);
        }
        return value;
    }

    private int apply(Operation operation, List<Expression> arguments) {
        // Subtrees come before leaves, so that no leaf occupies a register while a subtree is evaluated.
        arguments.stream().filter(Expression.Apply.class::isInstance).forEach(this::lower);
        int[] inputs = arguments.stream().mapToInt(this::lower).toArray();
        int x = inputs[0];
        return switch (operation) {
            case ADD -> program.apply(VADDPS, x, inputs[1]);
            case SUBTRACT -> program.apply(VSUBPS, x, inputs[1]);
            case MULTIPLY -> multiply(x, inputs[1]);
            case DIVIDE -> program.apply(VDIVPS, x, inputs[1]);
            case MULTIPLY_ADD -> program.multiplyAdd(x, inputs[1], inputs[2]);
            case MAXIMUM -> selectExtreme(VMAXPS, x, inputs[1], arguments.get(1));
            case MINIMUM -> selectExtreme(VMINPS, x, inputs[1], arguments.get(1));
            case NEGATE -> negate(x);
            case ABS -> abs(x);
            case SQRT -> program.apply(VSQRTPS, x);
            case EXP -> exp(x);
            case FAST_EXP -> fastExp(x);
            case SIGMOID -> multiplyBySigmoid(program.constant(1), x);
            case SILU -> multiplyBySigmoid(x, x);
            case TANH -> tanh(x);
            case ERF -> erf(x);
            case ERFC -> erfc(x);
            case GELU -> gelu(x);
            case GELU_TANH -> {
                double scale = 2 * Math.sqrt(2 / Math.PI);
                yield multiplyBySigmoid(x, multiply(evaluatePolynomial(multiply(x, x), scale, scale * 0.044715), x));
            }
            case SELECT_POSITIVE -> program.select(LESS, program.constant(0), x, inputs[1], inputs[2]);
            case SELECT_EQUAL -> program.select(EQUAL, x, inputs[1], inputs[2], inputs[3]);
            case PACK_BYTES -> packBytes(inputs);
        };
    }

    /** The instructions return their second operand if either is NaN. */
    private int selectExtreme(Opcode opcode, int value, int limit, Expression limitExpression) {
        int extreme = program.apply(opcode, limit, value);
        return limitExpression instanceof Expression.Parameter || limitExpression instanceof Expression.Literal
                ? extreme
                : program.select(UNORDERED, limit, limit, limit, extreme);
    }

    private int packBytes(int[] inputs) {
        int packed = program.apply(VCVTPS2DQ, inputs[0]);
        for (int i = 1; i < inputs.length; i++) {
            packed =
                    program.apply(VORPS, packed, program.shiftLeft(program.apply(VCVTPS2DQ, inputs[i]), i * Byte.SIZE));
        }
        return packed;
    }

    /** Scales in two steps, so that it reaches both the denormal range and the largest float. */
    private int exp(int x) {
        int clamped = program.apply(VMINPS, program.constant(89), program.apply(VMAXPS, program.constant(-105), x));
        int exponent = removeBias(roundProduct(clamped, 1 / Math.log(2)));
        int half = roundProduct(exponent, 0.5);
        int rest = program.apply(
                VADDPS, program.apply(VSUBPS, exponent, removeBias(half)), program.constant(ROUNDING_BIAS));
        return scaleByPowerOfTwo(scaleByPowerOfTwo(expOfRemainder(clamped, exponent, 1), half), rest);
    }

    private int fastExp(int x) {
        int clamped = program.apply(VMAXPS, program.constant(-88), x);
        int biased = roundProduct(clamped, 1 / Math.log(2));
        return scaleByPowerOfTwo(expOfRemainder(clamped, removeBias(biased), 1), biased);
    }

    /**
     * {@code exp(sign * x - exponent * ln 2)}, with a relative error below 5e-7. It is the Taylor series of degree 7, with
     * its last two terms replaced by their Chebyshev approximations.
     */
    private int expOfRemainder(int x, int exponent, int sign) {
        int remainder = program.multiplyAdd(exponent, program.constant(-sign * Math.log(2)), x);
        double square = Math.pow(Math.log(2) / 2, 2);
        return evaluatePolynomial(
                remainder,
                1,
                sign,
                1.0 / 2 - 18 * square * square / 32 / 720,
                sign * (1.0 / 6 - 56 * square * square / 64 / 5040),
                1.0 / 24 + 48 * square / 32 / 720,
                sign * (1.0 / 120 + 112 * square / 64 / 5040));
    }

    private int roundProduct(int x, double factor) {
        return program.multiplyAdd(x, program.constant(factor), program.constant(ROUNDING_BIAS));
    }

    private int removeBias(int biased) {
        return program.apply(VSUBPS, biased, program.constant(ROUNDING_BIAS));
    }

    private int scaleByPowerOfTwo(int x, int biasedExponent) {
        return multiply(x, program.shiftLeft(biasedExponent, MANTISSA_BITS));
    }

    /** {@code numerator / (1 + exp(-x))}. The power is infinite from -88.4 down. */
    private int multiplyBySigmoid(int numerator, int x) {
        int clamped = program.apply(VMINPS, program.constant(88), program.apply(VMAXPS, program.constant(-89), x));
        int biased = roundProduct(clamped, -1 / Math.log(2));
        int mantissa = expOfRemainder(clamped, removeBias(biased), -1);
        int denominator = program.multiplyAdd(mantissa, program.shiftLeft(biased, MANTISSA_BITS), program.constant(1));
        return program.apply(VDIVPS, numerator, denominator);
    }

    /** Uses the Taylor series near 0, where the closed form cancels. */
    private int tanh(int x) {
        int quotient = multiplyBySigmoid(program.constant(2), program.apply(VADDPS, x, x));
        int closedForm = program.apply(VSUBPS, quotient, program.constant(1));
        int series = evaluatePolynomial(multiply(x, x), 1, -1.0 / 3, 2.0 / 15, -17.0 / 315, 62.0 / 2835);
        return program.select(LESS, abs(x), program.constant(0.3), multiply(series, x), closedForm);
    }

    private int erf(int x) {
        int magnitude = program.apply(VSUBPS, program.constant(1), complementErf(x, 1, 1));
        int closedForm = program.apply(VORPS, magnitude, program.apply(VANDPS, x, program.constantBits(SIGN_BIT)));
        double scale = 2 / Math.sqrt(Math.PI);
        int series = evaluatePolynomial(multiply(x, x), scale, -scale / 3, scale / 10, -scale / 42, scale / 216);
        return program.select(LESS, abs(x), program.constant(0.4), multiply(series, x), closedForm);
    }

    /** A Chebyshev fit of the logarithm, which keeps its relative precision in the tail. */
    private int erfc(int x) {
        int t = program.apply(VDIVPS, program.constant(1), evaluatePolynomial(abs(x), 1, 0.5));
        int correction = evaluatePolynomial(
                t,
                -1.26551223,
                1.00002368,
                0.37409196,
                0.09678418,
                -0.18628806,
                0.27886807,
                -1.13520398,
                1.48851587,
                -0.82215223,
                0.17087277);
        int tail = multiply(fastExp(program.multiplyAdd(negate(x), x, correction)), t);
        return program.select(LESS, x, program.constant(0), program.apply(VSUBPS, program.constant(2), tail), tail);
    }

    private int gelu(int x) {
        int tail = complementErf(x, Math.sqrt(0.5), 0.5);
        int complement = program.apply(VSUBPS, program.constant(1), tail);
        return multiply(program.select(LESS, x, program.constant(0), tail, complement), x);
    }

    /** {@code factor * erfc(scale * |x|)} by Abramowitz and Stegun 7.1.26, with an absolute error below 1.5e-7. */
    private int complementErf(int x, double scale, double factor) {
        int gaussian = fastExp(multiply(multiply(x, program.constant(-scale * scale)), x));
        int t = program.apply(VDIVPS, program.constant(1), evaluatePolynomial(abs(x), 1, 0.3275911 * scale));
        int polynomial = evaluatePolynomial(
                t,
                factor * 0.254829592,
                factor * -0.284496736,
                factor * 1.421413741,
                factor * -1.453152027,
                factor * 1.061405429);
        return multiply(multiply(gaussian, t), polynomial);
    }

    /** Horner's rule, with the constant term first in {@code coefficients}. */
    private int evaluatePolynomial(int x, double... coefficients) {
        int sum = program.constant(coefficients[coefficients.length - 1]);
        for (int i = coefficients.length - 2; i >= 0; i--) {
            sum = program.multiplyAdd(sum, x, program.constant(coefficients[i]));
        }
        return sum;
    }

    private int multiply(int left, int right) {
        return program.apply(VMULPS, left, right);
    }

    private int negate(int x) {
        return program.apply(VXORPS, x, program.constantBits(SIGN_BIT));
    }

    private int abs(int x) {
        return program.apply(VANDPS, x, program.constantBits(~SIGN_BIT));
    }
}
