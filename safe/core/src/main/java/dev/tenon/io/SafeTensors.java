package dev.tenon.io;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.io.SafeTensorsHeader.Entry;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Names;
import dev.tenon.support.Shapes;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.NotNull;

/** Reads and writes {@code .safetensors} files. Thread-safe; no file stays open, and results are unmodifiable. */
public final class SafeTensors {
    private SafeTensors() {}

    /**
     * Reads every tensor, in the order of the file's header.
     *
     * @throws TenonException if the file is missing or damaged, or has floats of 8 bits or fewer
     */
    public static @NotNull Map<@NotNull String, @NotNull Tensor> read(@NotNull Path path) {
        return FileAccess.read(path, input -> {
            SafeTensorsHeader header = SafeTensorsHeader.read(input);
            return readTensors(input, header, header.entries().keySet());
        });
    }

    /**
     * Reads only these tensors, in this order, and skips the data of the rest.
     *
     * @throws IllegalArgumentException if the file lacks one, listing its names
     */
    public static @NotNull Map<@NotNull String, @NotNull Tensor> read(
            @NotNull Path path, @NotNull Collection<@NotNull String> names) {
        Set<String> wanted = new LinkedHashSet<>(requireNonNull(names, "names"));
        Set<String> present = new LinkedHashSet<>();
        Map<String, Tensor> tensors = FileAccess.read(path, input -> {
            SafeTensorsHeader header = SafeTensorsHeader.read(input);
            present.addAll(header.entries().keySet());
            return present.containsAll(wanted) ? readTensors(input, header, wanted) : Map.of();
        });
        for (String name : wanted) {
            if (!present.contains(requireNonNull(name, "a tensor's name"))) {
                throw new IllegalArgumentException(path + " has " + Names.unknown("tensor", name, present));
            }
        }
        return tensors;
    }

    /** The names of the tensors, without reading their data. */
    public static @NotNull List<@NotNull String> names(@NotNull Path path) {
        return List.copyOf(
                FileAccess.read(path, SafeTensorsHeader::read).entries().keySet());
    }

    /**
     * Where a tensor lies in its file, for a reader that maps or streams the data. Immutable.
     *
     * @param fileOffset where its {@code byteCount} little-endian, row-major bytes start
     */
    public record Region(
            @NotNull String name,
            @NotNull DType dtype,
            @NotNull List<@NotNull Long> shape,
            long fileOffset,
            long byteCount) {}

    /** Where each tensor lies, in the order of the data, without reading it. A tensor may be larger than an array. */
    public static @NotNull List<@NotNull Region> regions(@NotNull Path path) {
        return FileAccess.read(path, input -> {
            long fileSize = input.remaining();
            List<Entry> entries = SafeTensorsHeader.read(input).inFileOrder();
            long dataOffset = fileSize - input.remaining();
            return entries.stream().map(entry -> toRegion(entry, dataOffset)).toList();
        });
    }

    private static Region toRegion(Entry entry, long dataOffset) {
        entry.checkByteCount();
        List<Long> shape = Arrays.stream(entry.shape()).boxed().toList();
        return new Region(entry.name(), entry.dtype(), shape, dataOffset + entry.start(), entry.end() - entry.start());
    }

    /** The text that was saved with the tensors, without reading their data. */
    public static @NotNull Map<@NotNull String, @NotNull String> metadata(@NotNull Path path) {
        return Collections.unmodifiableMap(
                FileAccess.read(path, SafeTensorsHeader::read).metadata());
    }

    /**
     * Writes a file, or leaves an existing one as it was.
     *
     * @throws IllegalArgumentException for what the format can't hold: strings and {@code complex128}
     */
    public static void write(@NotNull Path path, @NotNull Map<@NotNull String, @NotNull Tensor> tensors) {
        write(path, tensors, Map.of());
    }

    /** Like {@link #write(Path, Map)}, with metadata. */
    public static void write(
            @NotNull Path path,
            @NotNull Map<@NotNull String, @NotNull Tensor> tensors,
            @NotNull Map<@NotNull String, @NotNull String> metadata) {
        requireNonNull(tensors, "tensors").forEach(SafeTensors::checkStorable);
        requireNonNull(metadata, "metadata").forEach((key, value) -> {
            FileAccess.checkText(key, "a metadata key");
            FileAccess.checkText(value, "the metadata " + Names.quote(key));
        });
        // The widest elements come first, so that every tensor is aligned for readers that map the file.
        List<Map.Entry<String, Tensor>> stored = tensors.entrySet().stream()
                .sorted(Comparator.comparingInt(
                        named -> -named.getValue().dtype().byteSize()))
                .toList();
        Map<String, Entry> entries = new HashMap<>();
        long end = 0;
        for (Map.Entry<String, Tensor> named : stored) {
            Tensor tensor = named.getValue();
            long start = end;
            end += (long) tensor.size() * tensor.dtype().byteSize();
            entries.put(
                    named.getKey(),
                    new Entry(named.getKey(), SafeTensorsHeader.code(tensor.dtype()), tensor.shape(), start, end));
        }
        FileAccess.write(path, stream -> {
            stream.write(new SafeTensorsHeader(inOrder(entries, tensors.keySet()), metadata).encode());
            for (Map.Entry<String, Tensor> named : stored) {
                FileAccess.writeElements(named.getValue(), stream);
            }
        });
    }

    private static void checkStorable(String name, Tensor tensor) {
        FileAccess.checkText(name, "a tensor's name");
        if (name.equals(SafeTensorsHeader.METADATA)) {
            throw new IllegalArgumentException("safetensors keeps the name " + name + " for itself");
        }
        if (!SafeTensorsHeader.holds(
                requireNonNull(tensor, "tensor " + Names.quote(name)).dtype())) {
            throw new IllegalArgumentException("Tensor " + Names.quote(name) + " is " + tensor.dtype()
                    + ", which safetensors can't hold; write with Npz");
        }
    }

    private static Map<String, Tensor> readTensors(Input input, SafeTensorsHeader header, Set<String> names)
            throws IOException {
        List<Entry> entries = header.inFileOrder();
        Input.checkFitsHeap(entries.stream()
                .filter(entry -> names.contains(entry.name()))
                .mapToLong(entry -> entry.end() - entry.start())
                .sum());
        Map<String, Tensor> tensors = new HashMap<>();
        for (Entry entry : entries) {
            if (names.contains(entry.name())) {
                tensors.put(entry.name(), readTensor(input, entry));
            } else {
                input.skip(entry.end() - entry.start());
            }
        }
        return Collections.unmodifiableMap(inOrder(tensors, names));
    }

    private static Tensor readTensor(Input input, Entry entry) throws IOException {
        DType dtype = entry.dtype();
        int size = Shapes.size(entry.shape());
        entry.checkByteCount();
        return Tensors.adopt(dtype, entry.shape(), input.array(dtype, size, ByteOrder.LITTLE_ENDIAN, "the data"));
    }

    private static <T> Map<String, T> inOrder(Map<String, T> values, Set<String> names) {
        Map<String, T> ordered = new LinkedHashMap<>();
        names.forEach(name -> ordered.put(name, values.get(name)));
        return ordered;
    }
}
