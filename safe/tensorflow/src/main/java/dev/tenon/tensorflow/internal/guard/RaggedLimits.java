package dev.tenon.tensorflow.internal.guard;

import static dev.tenon.tensorflow.internal.guard.KernelLimits.require;

import com.google.protobuf.ByteString;
import dev.tenon.DType;
import dev.tenon.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.tensorflow.proto.AttrValue;

/** The kernel that pads a ragged tensor takes its partitions for positions in memory, without checking them. */
final class RaggedLimits {
    static final String OP = "RaggedTensorToTensor";

    /** The partitions come after the shape, the values and the default. */
    private static final int FIRST_PARTITION = 3;

    private RaggedLimits() {}

    static List<Integer> getInputs(Map<String, AttrValue> attributes) {
        return IntStream.concat(
                        IntStream.of(0),
                        IntStream.range(
                                FIRST_PARTITION,
                                FIRST_PARTITION + getPartitionTypes(attributes).size()))
                .boxed()
                .toList();
    }

    static void check(Map<String, AttrValue> attributes, List<long[]> shapes, IntFunction<Tensor> valueOf) {
        List<String> types = getPartitionTypes(attributes);
        require(shapes.size() == FIRST_PARTITION + types.size(), "it needs an input for each partition");
        long rowCount = 0;
        for (int i = 0; i < types.size(); i++) {
            Tensor partition = valueOf.apply(FIRST_PARTITION + i);
            long maxItemCount = getMaxItemCount(i, types, shapes);
            long[] values = partition.toLongArray();
            rowCount = switch (types.get(i)) {
                case "ROW_SPLITS" -> {
                    checkSplits(partition, maxItemCount);
                    yield values.length == 0 ? 0 : values[values.length - 1];
                }
                case "VALUE_ROWIDS" -> {
                    checkRowIds(values, rowCount, maxItemCount);
                    yield values.length;
                }
                default -> {
                    require(values.length == 1 && values[0] >= 0, "the row count must be one number, at least 0");
                    yield values[0];
                }
            };
            if (maxItemCount == Long.MAX_VALUE) {
                SizeLimits.requireAtMostMax(OP, (double) rowCount);
            }
        }
    }

    private static List<String> getPartitionTypes(Map<String, AttrValue> attributes) {
        return attributes
                .getOrDefault("row_partition_types", AttrValue.getDefaultInstance())
                .getList()
                .getSList()
                .stream()
                .map(ByteString::toStringUtf8)
                .toList();
    }

    /** Each partition divides the rows of the next, and the last those of the values. Row ids allow any number of rows. */
    private static long getMaxItemCount(int index, List<String> types, List<long[]> shapes) {
        boolean isLast = index + 1 == types.size();
        long length = Arrays.stream(shapes.get(isLast ? 1 : FIRST_PARTITION + index + 1))
                .findFirst()
                .orElse(0);
        return isLast ? length : types.get(index + 1).equals("ROW_SPLITS") ? length - 1 : Long.MAX_VALUE;
    }

    private static void checkRowIds(long[] ids, long rowCount, long itemCount) {
        require(ids.length <= itemCount, "there are " + ids.length + " row ids for " + itemCount + " values");
        for (int i = 0; i < ids.length; i++) {
            if (ids[i] >= rowCount || ids[i] < (i == 0 ? 0 : ids[i - 1])) {
                throw new IllegalArgumentException(
                        "row ids must be in [0, " + rowCount + ") and never fall, but id " + i + " is " + ids[i]);
            }
        }
    }

    static void checkSplits(Tensor tensor, long length) {
        long[] splits = tensor.cast(DType.INT64).toLongArray();
        for (int i = 0; i < splits.length; i++) {
            if (splits[i] > length || (i == 0 ? splits[0] != 0 : splits[i] < splits[i - 1])) {
                throw new IllegalArgumentException("splits must start at 0, never fall and end by " + length
                        + ", but split " + i + " is " + splits[i]);
            }
        }
    }
}
