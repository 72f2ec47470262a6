package dev.tenon.io;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Shapes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import org.jetbrains.annotations.NotNull;

/** Reads and writes the files of {@code numpy.save}. Thread-safe; no file stays open. */
public final class Npy {
    private Npy() {}

    /**
     * Reads a file of any version, byte order and element order.
     *
     * @throws TenonException if it is missing or damaged, or holds objects, records or dates
     */
    public static @NotNull Tensor read(@NotNull Path path) {
        return FileAccess.read(path, Npy::parseWhole);
    }

    /** Reads one array, and leaves the stream open just after it. */
    public static @NotNull Tensor read(@NotNull InputStream stream) {
        Input input = new Input(requireNonNull(stream, "stream"), Input.UNKNOWN_LENGTH);
        return FileAccess.reading("<stream>", () -> parse(input));
    }

    /**
     * Writes a file, or leaves an existing one as it was. Strings become text if all are UTF-8, and bytes otherwise.
     *
     * @throws IllegalArgumentException for what NumPy can't hold: {@code bfloat16}, or a string that ends in NUL
     */
    public static void write(@NotNull Path path, @NotNull Tensor tensor) {
        FileAccess.write(path, writer(tensor));
    }

    /** Like {@link #write(Path, Tensor)}, to a stream that is left open. */
    public static void write(@NotNull OutputStream stream, @NotNull Tensor tensor) {
        try {
            writer(tensor).writeTo(requireNonNull(stream, "stream"));
        } catch (IOException e) {
            throw FileAccess.cannotWrite("<stream>", e);
        }
    }

    static Tensor parseWhole(Input input) throws IOException {
        Tensor tensor = parse(input);
        if (input.upTo(1).length > 0) {
            throw Input.corrupt("more data follows the " + Tensors.typeOf(tensor)
                    + " array; if several were saved to one file, read them in order from an InputStream");
        }
        return tensor;
    }

    private static Tensor parse(Input input) throws IOException {
        NpyHeader header = NpyHeader.read(input);
        Tensor stored = header.dtype == DType.STRING
                ? NpyStrings.read(input, header)
                : Tensors.adopt(
                        header.dtype,
                        header.shape,
                        input.array(header.dtype, Shapes.size(header.shape), header.order, "the data"));
        return header.columnMajor ? ColumnMajor.reorder(stored) : stored;
    }

    /** Checks the tensor now, so that nothing is written for one that can't be stored. */
    static FileAccess.Writer writer(Tensor tensor) {
        if (requireNonNull(tensor, "tensor").dtype() == DType.STRING) {
            return NpyStrings.writer(tensor);
        }
        byte[] header = NpyHeader.encode(NpyHeader.descr(tensor.dtype()), tensor.shape());
        return stream -> {
            stream.write(header);
            FileAccess.writeElements(tensor, stream);
        };
    }
}
