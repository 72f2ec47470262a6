package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.io.Npz;
import dev.tenon.tensorflow.internal.guard.SizeLimits;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.TensorAssertions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No value in a request ends the JVM, exhausts its memory or hangs it, whichever operand of an op it reaches. */
class HostileValuesTest {
    @Test
    void everyOpGivesAResultOrAnException() {
        ChildJvm.of(EveryOp.class)
                .flags("-D" + SizeLimits.PROPERTY + "=1000000")
                .run()
                .assertSuccess();
    }

    @Test
    void aSizePastTheLimitIsRefusedByName() {
        try (Model model = EveryOp.load("random")) {
            assertThatThrownBy(() -> model.run(Map.of("random/input_0", Tensor.of(new int[] {Integer.MAX_VALUE}))))
                    .isInstanceOfSatisfying(
                            TenonException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.RESOURCE_EXHAUSTED))
                    .hasMessageContainingAll("RandomUniform", "2.15e+09 elements", SizeLimits.PROPERTY);
        }
    }

    /** Takes the ops to try, or tries all. It prints each trial first, so the last line names the one that ended it. */
    static final class EveryOp {
        private static final double[] HOSTILE_FLOATS = {0, -1, 1e30, -1e30, Double.NaN, Double.POSITIVE_INFINITY};
        private static final long[] HOSTILE_INTEGERS = {
            0, -1, -2, 7, 70_000, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 40, Long.MAX_VALUE, Long.MIN_VALUE
        };

        public static void main(String[] arguments) {
            Map<String, Map<String, Tensor>> ops = new TreeMap<>();
            Npz.read(Corpus.path("tensorflow_ops/ops.npz"))
                    .forEach((name, value) -> ops.computeIfAbsent(
                                    name.substring(0, name.indexOf('/')), _ -> new TreeMap<>())
                            .put(name, value));
            (arguments.length == 0 ? ops.keySet() : List.of(arguments)).forEach(op -> tryOp(op, ops.get(op)));
        }

        static Model load(String op) {
            return Model.load(
                    Corpus.path("tensorflow_ops/ops.pb"), LoadOptions.defaults().withOutputs(List.of(op + "/output")));
        }

        private static void tryOp(String op, Map<String, Tensor> arrays) {
            System.out.println(op);
            try (Model model = load(op)) {
                Map<String, Tensor> valid = new TreeMap<>();
                model.defaultFunction().inputs().forEach(input -> valid.put(input.name(), arrays.get(input.name())));
                valid.forEach((name, original) -> createVariants(original).forEach(hostile -> {
                    System.out.println(name + " = " + hostile);
                    Map<String, Tensor> inputs = new TreeMap<>(valid);
                    inputs.put(name, hostile);
                    try {
                        model.run(inputs);
                    } catch (TenonException | IllegalArgumentException e) {
                        assertThat(e).hasMessageNotContaining("Kernel TenonKernelCheck");
                    }
                }));
                TensorAssertions.assertClose(
                        model.run(valid), Map.of(op + "/output", arrays.get(op + "/output")), 1e-3, 1e-3);
            }
        }

        /** Other sizes and ranks; then each hostile value in the first element, in the last, and in all. */
        private static List<Tensor> createVariants(Tensor original) {
            List<Tensor> variants = new ArrayList<>();
            for (int axis = 0; axis < original.rank(); axis++) {
                for (long size : new long[] {0, 1, original.dim(axis) + 1}) {
                    long[] shape = original.shape();
                    shape[axis] = size;
                    variants.add(repeatToShape(original, shape));
                }
            }
            Stream.of(new long[0], new long[] {0}, new long[] {2}, new long[] {2, 2})
                    .forEach(shape -> variants.add(repeatToShape(original, shape)));
            int size = original.size();
            for (IntPredicate isReplaced : List.<IntPredicate>of(i -> i == 0, i -> i == size - 1, _ -> true)) {
                if (original.dtype().isInteger()) {
                    long[] values = original.toLongArray();
                    LongStream.of(HOSTILE_INTEGERS)
                            .filter(hostile -> original.dtype() == DType.INT64
                                    || hostile == (original.dtype() == DType.INT32 ? (int) hostile : hostile & 0xff))
                            .mapToObj(hostile -> IntStream.range(0, size)
                                    .mapToLong(i -> isReplaced.test(i) ? hostile : values[i])
                                    .toArray())
                            .forEach(changed -> variants.add(
                                    Tensor.of(changed, original.shape()).cast(original.dtype())));
                } else if (original.dtype().isFloatingPoint()) {
                    double[] values = original.cast(DType.FLOAT64).toDoubleArray();
                    DoubleStream.of(HOSTILE_FLOATS)
                            .mapToObj(hostile -> IntStream.range(0, size)
                                    .mapToDouble(i -> isReplaced.test(i) ? hostile : values[i])
                                    .toArray())
                            .forEach(changed -> variants.add(
                                    Tensor.of(changed, original.shape()).cast(original.dtype())));
                }
            }
            return variants.stream().distinct().toList();
        }

        private static Tensor repeatToShape(Tensor original, long[] shape) {
            int size = (int) LongStream.of(shape).reduce(1, (a, b) -> a * b);
            Tensor flat = original.reshape(original.size());
            return Tensor.concat(Collections.nCopies(size / original.size() + 1, flat))
                    .slice(0, size)
                    .reshape(shape);
        }
    }
}
