package dev.tenon.isolation.protocol;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.function.Consumer;
import org.jetbrains.annotations.Nullable;

/** Encodes values for a {@link MessageReader}. For one thread. */
public record MessageWriter(Connection connection) {
    public void writeInt(int value) {
        connection.getWriteBuffer(Integer.BYTES).putInt(value);
    }

    public void writeLong(long value) {
        connection.getWriteBuffer(Long.BYTES).putLong(value);
    }

    public void writeBoolean(boolean value) {
        writeInt(value ? 1 : 0);
    }

    public void writeEnum(Enum<?> value) {
        writeInt(value.ordinal());
    }

    /** As UTF-16, which keeps every Java string intact. */
    public void writeString(String value) {
        writeInt(value.length());
        for (int i = 0; i < value.length(); i++) {
            connection.getWriteBuffer(Character.BYTES).putChar(value.charAt(i));
        }
    }

    public <T> void writeNullable(@Nullable T value, Consumer<T> writer) {
        writeBoolean(value != null);
        if (value != null) {
            writer.accept(value);
        }
    }

    public <T> void writeList(Collection<? extends T> items, Consumer<T> writer) {
        writeInt(items.size());
        items.forEach(writer);
    }

    public void writeStrings(Collection<String> items) {
        writeList(items, this::writeString);
    }

    public <T> void writeMap(Map<String, T> entries, Consumer<T> writer) {
        writeInt(entries.size());
        entries.forEach((key, value) -> {
            writeString(key);
            writer.accept(value);
        });
    }

    public void writeTensor(Tensor tensor) {
        DType dtype = tensor.dtype();
        writeEnum(dtype);
        long[] shape = Tensors.shape(tensor);
        writeInt(shape.length);
        for (long size : shape) {
            writeLong(size);
        }
        Storage storage = Tensors.storage(tensor);
        if (storage instanceof Storage.Strings(byte[] bytes, int[] offsets)) {
            writeInt(bytes.length);
            writeStorage(new Storage.Ints(offsets), Integer.BYTES);
            writeStorage(storage, Byte.BYTES);
        } else {
            writeStorage(storage, dtype.byteSize() / dtype.valuesPerElement());
        }
    }

    private void writeStorage(Storage storage, int valueBytes) {
        int length = storage.length();
        int offset = 0;
        while (offset < length) {
            ByteBuffer buffer = connection.getWriteBuffer(valueBytes);
            int count = Math.min(length - offset, buffer.remaining() / valueBytes);
            storage.write(offset, count, buffer);
            buffer.position(buffer.position() + count * valueBytes);
            offset += count;
        }
    }
}
