package dev.tenon.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.support.Checks;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import org.jetbrains.annotations.NotNull;

/**
 * Writes files whose content is computed part by part, and need not fit in memory. Thread-safe. If writing or the
 * iterator fails, an existing file stays as it was.
 */
public final class IncrementalFiles {
    private IncrementalFiles() {}

    /**
     * Writes one {@code .npy} array that is the concatenation of {@code parts} along the first axis.
     *
     * @throws IllegalArgumentException if the parts don't add up to {@code dtype} and {@code shape}
     */
    public static void writeNpy(
            @NotNull Path path,
            @NotNull DType dtype,
            long @NotNull [] shape,
            @NotNull Iterator<@NotNull Tensor> parts) {
        if (Checks.requireNonNull(dtype, "dtype") == DType.STRING
                || Checks.requireNonNull(shape, "shape").length == 0) {
            throw new IllegalArgumentException("expected a numeric dtype and a shape of rank 1 or more, but got "
                    + dtype + Arrays.toString(shape));
        }
        byte[] header = NpyHeader.encode(NpyHeader.descr(dtype), shape);
        FileAccess.write(path, stream -> {
            stream.write(header);
            long rowCount = 0;
            while (parts.hasNext()) {
                Tensor part = parts.next();
                if (part.dtype() != dtype
                        || part.rank() != shape.length
                        || !Arrays.equals(part.shape(), 1, shape.length, shape, 1, shape.length)) {
                    throw new IllegalArgumentException("parts has a " + part.dtype() + Arrays.toString(part.shape())
                            + " tensor, but the array is " + dtype + Arrays.toString(shape));
                }
                FileAccess.writeElements(part, stream);
                rowCount += part.dim(0);
            }
            if (rowCount != shape[0]) {
                throw new IllegalArgumentException("parts has " + rowCount + " rows, but shape requires " + shape[0]);
            }
        });
    }

    /** Writes UTF-8 text, such as JSON Lines, with a line feed after each of {@code lines}. */
    public static void writeLines(@NotNull Path path, @NotNull Iterator<@NotNull String> lines) {
        FileAccess.write(path, stream -> {
            while (lines.hasNext()) {
                stream.write(lines.next().getBytes(UTF_8));
                stream.write('\n');
            }
        });
    }
}
