package dev.tenon.torch.internal.boxed;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.raw.torch.Stacks;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/** Reads a call's results, once. Tensors take over the arrays that the native side filled. */
public final class StackReader {
    private final Object[] arrays;
    private final long[] words;
    private int word;
    private int array;
    private boolean exactStrings;

    StackReader(Object[] result) {
        arrays = result;
        words = (long[]) result[result.length - 1];
    }

    /** Reads each string as a tensor of rank 0, which keeps bytes that aren't UTF-8. */
    public StackReader withExactStrings() {
        exactStrings = true;
        return this;
    }

    public List<@Nullable Object> values() {
        int count = (int) words[word++];
        List<@Nullable Object> values = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            values.add(value());
        }
        return values;
    }

    /** The results of a call made with {@link Stacks#KEEP}. */
    public List<Handle> handles() {
        return values().stream().map(Handle.class::cast).toList();
    }

    private @Nullable Object value() {
        return switch ((int) words[word++]) {
            case Stacks.TENSOR -> tensor();
            case Stacks.NONE -> null;
            case Stacks.BOOL -> Boolean.valueOf(words[word++] != 0);
            case Stacks.INT -> Long.valueOf(words[word++]);
            case Stacks.DOUBLE -> Double.valueOf(real());
            case Stacks.COMPLEX -> new Boxed.Complex(real(), real());
            case Stacks.STRING -> exactStrings ? bytes() : text();
            case Stacks.NAMED -> named();
            case Stacks.LIST -> new Boxed.ListOf(TorchType.ANY, values());
            case Stacks.TUPLE -> new Boxed.Tuple(values());
            case Stacks.DICT -> dict();
            case Stacks.DEVICE -> Boxed.Device.CPU;
            case Stacks.HANDLE -> Handle.adopt(words[word++]);
            default -> Boxed.Opaque.VALUE;
        };
    }

    private Tensor tensor() {
        DType dtype = Objects.requireNonNull(ScalarTypes.dtype(words[word++]));
        int rank = (int) words[word++];
        if (rank > Shapes.MAX_RANK) {
            throw new TenonException(
                    ErrorCode.RESOURCE_EXHAUSTED, "a result has rank " + rank + "; the limit is " + Shapes.MAX_RANK);
        }
        long[] shape = Arrays.copyOfRange(words, word, word + rank);
        word += rank;
        return Tensors.adopt(dtype, shape, Storage.wrap(arrays[array++]));
    }

    private Boxed.Named named() {
        List<@Nullable String> names = new ArrayList<>();
        for (long count = words[word++]; count > 0; count--) {
            String name = text();
            names.add(name.equals("*") ? null : name);
        }
        word++;
        return new Boxed.Named(tensor(), names);
    }

    private Boxed.Dict dict() {
        word++;
        List<Boxed.Tuple> entries =
                values().stream().map(Boxed.Tuple.class::cast).toList();
        return new Boxed.Dict(TorchType.ANY, TorchType.ANY, entries);
    }

    private double real() {
        return Double.longBitsToDouble(words[word++]);
    }

    private String text() {
        return new String((byte[]) arrays[array++], StandardCharsets.UTF_8);
    }

    private Tensor bytes() {
        byte[] bytes = (byte[]) arrays[array++];
        return Tensors.adoptStrings(Shapes.SCALAR, bytes, new int[] {0, bytes.length});
    }
}
