package dev.tenon.isolation.protocol;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jetbrains.annotations.Nullable;

/** Decodes what a {@link MessageWriter} wrote. For one thread. Collections are unmodifiable and keep their order. */
public record MessageReader(Connection connection) {
    public int readInt() {
        return connection.getReadBuffer(Integer.BYTES).getInt();
    }

    public long readLong() {
        return connection.getReadBuffer(Long.BYTES).getLong();
    }

    public boolean readBoolean() {
        return readInt() != 0;
    }

    public <T extends Enum<T>> T readEnum(T[] constants) {
        return constants[readInt()];
    }

    public String readString() {
        char[] characters = new char[readInt()];
        for (int i = 0; i < characters.length; i++) {
            characters[i] = connection.getReadBuffer(Character.BYTES).getChar();
        }
        return new String(characters);
    }

    public <T> @Nullable T readNullable(Supplier<T> reader) {
        return readBoolean() ? reader.get() : null;
    }

    public <T> List<T> readList(Supplier<T> reader) {
        List<T> items = new ArrayList<>();
        for (int count = readInt(); count > 0; count--) {
            items.add(reader.get());
        }
        return List.copyOf(items);
    }

    public List<String> readStrings() {
        return readList(this::readString);
    }

    public <T> Map<String, T> readMap(Supplier<T> reader) {
        Map<String, T> entries = new LinkedHashMap<>();
        for (int count = readInt(); count > 0; count--) {
            entries.put(readString(), reader.get());
        }
        return Collections.unmodifiableMap(entries);
    }

    public Tensor readTensor() {
        DType dtype = readEnum(DType.values());
        long[] shape = new long[readInt()];
        for (int i = 0; i < shape.length; i++) {
            shape[i] = readLong();
        }
        int elementCount = Shapes.size(shape);
        if (dtype == DType.STRING) {
            Storage.Strings strings = new Storage.Strings(new byte[readInt()], new int[elementCount + 1]);
            readStorage(new Storage.Ints(strings.offsets()), Integer.BYTES);
            readStorage(strings, Byte.BYTES);
            return Tensors.adopt(dtype, shape, strings);
        }
        Storage storage = Tensors.allocate(dtype, elementCount);
        readStorage(storage, dtype.byteSize() / dtype.valuesPerElement());
        return Tensors.adopt(dtype, shape, storage);
    }

    private void readStorage(Storage storage, int valueBytes) {
        int length = storage.length();
        int offset = 0;
        while (offset < length) {
            ByteBuffer buffer = connection.getReadBuffer(valueBytes);
            int count = Math.min(length - offset, buffer.remaining() / valueBytes);
            storage.read(buffer, offset, count);
            buffer.position(buffer.position() + count * valueBytes);
            offset += count;
        }
    }
}
