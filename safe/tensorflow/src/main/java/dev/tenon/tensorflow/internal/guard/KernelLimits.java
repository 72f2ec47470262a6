package dev.tenon.tensorflow.internal.guard;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/** What some kernels abort on, and their ops' shape functions let through. */
final class KernelLimits {
    private static final Map<String, Long> LEAST =
            Map.of("batch_dims", 0L, "num_bins", 0L, "window_size", 2L, "stride", 1L, "groups", 1L);

    private static final Set<String> SIZES =
            Set.of("input_sizes", "filter_sizes", "orig_input_shape", "fft_length", "perm", "k");

    private KernelLimits() {}

    static void checkShapes(OpDef op, Map<String, AttrValue> attributes, List<long[]> shapes) {
        String name = op.getName();
        require(!name.equals("TfLiteSubgraphExecute"), "it runs only inside TensorFlow Lite");
        attributes.forEach((attribute, value) -> {
            long least = LEAST.getOrDefault(attribute, Long.MIN_VALUE);
            require(value.getI() >= least, "attribute '" + attribute + "' must be at least " + least);
        });
        for (int i = 0; i < shapes.size() && i < op.getInputArgCount(); i++) {
            String input = op.getInputArg(i).getName();
            int rank = rank(name, input);
            require(rank < 0 || shapes.get(i).length == rank, "input '" + input + "' must have rank " + rank);
        }
        if (name.startsWith("TensorScatter")) {
            checkScatter(shapes.get(0), shapes.get(1), shapes.get(2));
        } else if (name.equals("ParseExample")) {
            long keys = number(attributes, "Nsparse", 0) + number(attributes, "Ndense", 0);
            require(shapes.stream().skip(2).limit(keys).allMatch(key -> key.length == 0), "each key must be a scalar");
        } else if (name.equals("QuantizeAndDequantizeV3") && number(attributes, "axis", -1) == -1) {
            require(shapes.get(1).length + shapes.get(2).length == 0, "without an axis, the range must be two scalars");
        }
    }

    private static void checkScatter(long[] tensor, long[] indices, long[] updates) {
        long depth = indices.length < 2 ? 1 : indices[indices.length - 1];
        int batch = Math.max(1, indices.length - 1);
        require(
                depth <= tensor.length
                        && updates.length >= indices.length - 1
                        && updates.length <= batch + tensor.length - depth,
                "the ranks of the indices and the updates don't fit the tensor");
    }

    private static long number(Map<String, AttrValue> attributes, String name, long byDefault) {
        AttrValue value = attributes.get(name);
        return value == null ? byDefault : value.getI();
    }

    static List<Integer> sizeInputs(OpDef op) {
        return IntStream.range(0, op.getInputArgCount())
                .filter(i -> SIZES.contains(op.getInputArg(i).getName()))
                .boxed()
                .toList();
    }

    static void checkSizes(OpDef op, Map<Integer, long[]> sizes) {
        sizes.forEach((input, values) -> {
            String name = op.getInputArg(input).getName();
            int least = name.equals("fft_length") ? 1 : 0;
            require(
                    Arrays.stream(values).allMatch(size -> size >= least),
                    "each value in '" + name + "' must be at least " + least);
        });
    }

    /** The rank that an input must have, or -1. */
    private static int rank(String op, String input) {
        int image = op.contains("3D") ? 5 : 4;
        if (op.contains("LSTM")) {
            return switch (input) {
                case "seq_len_max" -> 0;
                case "wci", "wcf", "wco", "b" -> 1;
                case "cs_prev", "h_prev", "w" -> 2;
                default -> op.startsWith("Block") ? 3 : 2;
            };
        }
        return switch (input) {
            case "key", "k", "num_bits" -> 0;
            case "grad", "out_backprop" -> image;
            case "input", "filter" -> op.contains("Backprop") ? image : -1;
            default -> SIZES.contains(input) ? 1 : -1;
        };
    }

    static void require(boolean condition, String problem) {
        if (!condition) {
            throw new IllegalArgumentException(problem);
        }
    }
}
