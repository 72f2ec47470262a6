package dev.tenon.torch.internal.archive;

import dev.tenon.support.Names;
import dev.tenon.support.Shapes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jetbrains.annotations.Nullable;

/**
 * A weight: a strided view of one entry of the archive, which other weights may share. The view lies inside it.
 *
 * @param scalarType libtorch's number for the dtype
 * @param bytes how much of the entry holds whole elements
 */
public record StoredTensor(
        String entry, long bytes, long scalarType, List<Long> sizes, List<Long> strides, long offset) {

    /** A file such as {@code model_weights_config.json}. */
    record Config(Map<String, Payload> config) {
        Config {
            config = ExportJson.complete(config);
        }
    }

    record Payload(
            String pathName, boolean usePickle, @Nullable View tensorMeta) {
        Payload {
            Objects.requireNonNull(pathName);
        }
    }

    record View(
            int dtype,
            List<TensorMeta.Size> sizes,
            List<TensorMeta.Size> strides,
            TensorMeta.Size storageOffset,
            int layout) {
        View {
            sizes = List.copyOf(sizes);
            strides = List.copyOf(strides);
            Objects.requireNonNull(storageOffset);
        }
    }

    static StoredTensor of(String name, Payload payload, String directory, ToLongFunction<String> entrySize) {
        String weight = "weight " + Names.quote(name);
        View view = payload.tensorMeta();
        if (payload.usePickle() || view == null || view.layout() != Codes.STRIDED) {
            throw Refusals.unsupported(weight + " is not a plain dense tensor. A tensor subclass, such as a quantized"
                    + " weight, is pickled and needs Python; export with plain tensors");
        }
        if (view.sizes().size() > Shapes.MAX_RANK) {
            throw Refusals.pastLimit("the rank of " + weight, String.valueOf(Shapes.MAX_RANK));
        }
        String entry = directory + payload.pathName();
        int elementBytes = Codes.elementBytes(view.dtype());
        long elements = entrySize.applyAsLong(entry) / elementBytes;
        StoredTensor stored = new StoredTensor(
                entry,
                elements * elementBytes,
                Codes.scalarType(view.dtype()),
                view.sizes().stream().map(TensorMeta.Size::value).toList(),
                view.strides().stream().map(TensorMeta.Size::value).toList(),
                view.storageOffset().value());
        if (elements == 0 && !stored.sizes.contains(0L)) {
            throw Refusals.unsupported(weight + " was saved without its values, as happens on the meta device or in"
                    + " fake mode; load the real weights before exporting");
        }
        if (!stored.liesWithin(elements)) {
            throw Refusals.corrupt(weight + " claims more than its " + elements + " stored values");
        }
        return stored;
    }

    private boolean liesWithin(long elements) {
        if (sizes.size() != strides.size() || offset < 0) {
            return false;
        }
        try {
            long last = offset;
            long count = 1;
            for (int axis = 0; axis < sizes.size(); axis++) {
                if (sizes.get(axis) < 0 || strides.get(axis) < 0) {
                    return false;
                }
                long size = Math.max(sizes.get(axis), 1);
                count = Math.multiplyExact(count, size);
                last = Math.addExact(last, Math.multiplyExact(size - 1, strides.get(axis)));
            }
            return last < elements || sizes.contains(0L);
        } catch (ArithmeticException e) {
            return false;
        }
    }
}
