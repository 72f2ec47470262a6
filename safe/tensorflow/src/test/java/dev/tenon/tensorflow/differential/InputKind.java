package dev.tenon.tensorflow.differential;

import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/** The distributions of input values. Gaussian ones alone would hide most faults. */
enum InputKind {
    GAUSSIAN,
    CONSTANT,
    LOW_CONTRAST,
    LARGE,
    VERY_LARGE,
    DENORMAL,
    NAN,
    INFINITE,
    EMPTY,
    /** Each input has its own batch size, and an id may be outside its table. */
    MISMATCHED;

    Map<String, Tensor> createInputs(RandomGraph graph, RandomGenerator random) {
        long batchSize = this == EMPTY ? 0 : random.nextLong(1, 4);
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        for (RandomGraph.Input input : graph.inputs) {
            long[] shape = input.shape().stream().mapToLong(dim -> dim).toArray();
            shape[0] = this == MISMATCHED && random.nextInt(graph.inputs.size()) == 0 ? 1 : batchSize;
            int size = (int) Shape.of(shape).size();
            int idLimit = input.rowCount() + (this == MISMATCHED ? 1 : 0);
            inputs.put(
                    input.name(),
                    input.rowCount() > 0
                            ? Tensor.of(random.ints(size, 0, idLimit).toArray(), shape)
                            : Tensor.of(createFloats(size, random), shape));
        }
        return inputs;
    }

    private float[] createFloats(int size, RandomGenerator random) {
        float[] values = new float[size];
        for (int i = 0; i < size; i++) {
            double noise = random.nextGaussian();
            values[i] = (float)
                    switch (this) {
                        case CONSTANT -> 1;
                        case LOW_CONTRAST -> 1 + 1e-2 * noise;
                        case LARGE -> 1e11 * noise;
                        case VERY_LARGE -> 1e28 * noise;
                        case DENORMAL -> 1e-40 * noise;
                        case GAUSSIAN, NAN, INFINITE, EMPTY, MISMATCHED -> noise;
                    };
        }
        if (this == NAN || this == INFINITE) {
            values[random.nextInt(size)] =
                    this == NAN ? Float.NaN : random.nextBoolean() ? Float.POSITIVE_INFINITY : Float.NEGATIVE_INFINITY;
        }
        return values;
    }
}
