package dev.tenon.executor.graph;

import static dev.tenon.executor.expression.Operation.ADD;
import static dev.tenon.executor.expression.Operation.MAXIMUM;
import static dev.tenon.executor.expression.Operation.MINIMUM;
import static dev.tenon.executor.expression.Operation.MULTIPLY;
import static dev.tenon.executor.expression.Operation.MULTIPLY_ADD;
import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.memory.Memory;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** Elementwise layers that more than one back end has. */
public final class Layers {
    private Layers() {}

    /** The constants of a batch normalization in inference mode, one for each channel. */
    public record Statistics(
            Value mean,
            Value variance,
            @Nullable Value scale,
            @Nullable Value shift,
            double epsilon) {}

    public static Value clamp(GraphBuilder graph, Value value, double minimum, double maximum) {
        return graph.map(MINIMUM, graph.map(MAXIMUM, value, Value.of(minimum)), Value.of(maximum));
    }

    public static Value applyLeakyRelu(GraphBuilder graph, Value value, Value slope) {
        return graph.map(Operation.SELECT_POSITIVE, value, value, graph.map(MULTIPLY, value, slope));
    }

    /** Below 0, {@code alpha * (exp(value) - 1)}, computed through tanh so that it keeps its precision near 0. */
    public static Value applyElu(GraphBuilder graph, Value value, double alpha) {
        Value tangent = graph.map(Operation.TANH, graph.map(MULTIPLY, value, Value.of(0.5)));
        Value quotient = graph.map(Operation.DIVIDE, tangent, graph.map(Operation.SUBTRACT, Value.of(1), tangent));
        return graph.map(Operation.SELECT_POSITIVE, value, value, graph.map(MULTIPLY, quotient, Value.of(2 * alpha)));
    }

    /** {@code value} to a power that products, a square root and a reciprocal give. */
    public static Value raise(GraphBuilder graph, Value value, double exponent) {
        if (exponent < 0) {
            return graph.map(Operation.DIVIDE, Value.of(1), raise(graph, value, -exponent));
        }
        if (exponent == 2 || exponent == 3) {
            return graph.map(MULTIPLY, raise(graph, value, exponent - 1), value);
        }
        require(
                value.dtype() == DType.FLOAT32 && (exponent == 1 || exponent == 0.5),
                "a float32 base and a simple exponent");
        return exponent == 1 ? value : graph.map(Operation.SQRT, value);
    }

    /** {@code value * scale + shift}, where either may be absent. */
    public static Value applyAffine(GraphBuilder graph, Value value, @Nullable Value scale, @Nullable Value shift) {
        if (scale == null) {
            return shift == null ? value : graph.map(ADD, value, shift);
        }
        return shift == null ? graph.map(MULTIPLY, value, scale) : graph.map(MULTIPLY_ADD, value, scale, shift);
    }

    /** Normalizes the last axis of {@code value} as one multiply-add, whose factors are computed once for the model. */
    public static Value normalizeBatch(GraphBuilder graph, Value value, Statistics statistics) {
        int channelCount = value.size(-1);
        View mean = requireVector(statistics.mean, channelCount);
        View variance = requireVector(statistics.variance, channelCount);
        View scale = statistics.scale == null ? null : requireVector(statistics.scale, channelCount);
        View shift = statistics.shift == null ? null : requireVector(statistics.shift, channelCount);
        List<?> key = Arrays.asList(Statistics.class, mean, variance, scale, shift, statistics.epsilon);
        Value factors = Value.of(graph.weights().store(key, () -> {
            Stream.of(mean, variance, scale, shift).filter(Objects::nonNull).forEach(graph.weights()::retain);
            float[] values = new float[2 * channelCount];
            for (int i = 0; i < channelCount; i++) {
                float inverse = (float) (1 / Math.sqrt(read(variance, i) + statistics.epsilon));
                values[i] = scale == null ? inverse : inverse * read(scale, i);
                values[channelCount + i] = (shift == null ? 0 : read(shift, i)) - read(mean, i) * values[i];
                // Runtimes differ in where an infinite factor gives NaN.
                require(Float.isFinite(values[i]) && Float.isFinite(values[channelCount + i]), "finite statistics");
            }
            return Tensor.of(values, 2, channelCount);
        }));
        return graph.map(MULTIPLY_ADD, value, graph.select(factors, 0, 0), graph.select(factors, 0, 1));
    }

    private static View requireVector(Value value, int size) {
        View view = value.view;
        if (view == null || !value.isWeight() || value.dtype() != DType.FLOAT32) {
            throw new UnsupportedGraphException("the executor requires constant float32 statistics");
        }
        require(view.rank() == 1 && view.size(0) == size, "one statistic for each channel");
        return view;
    }

    private static float read(View vector, int index) {
        return Memory.getFloat(vector.locate(0) + index * vector.byteStride(0));
    }
}
