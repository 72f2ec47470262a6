package dev.tenon.tensorflow.internal;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteBuffer;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewBuffer;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewBufferFromString;

import dev.tenon.raw.tensorflow.TF_Buffer;
import dev.tenon.raw.tensorflow.TF_Status;
import dev.tenon.raw.tensorflow.TF_StringView;
import dev.tenon.support.Shapes;
import java.nio.charset.StandardCharsets;
import java.util.function.BiConsumer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.jetbrains.annotations.Nullable;

/** Passes bytes to and from the C API, with no JavaCPP deallocator. */
public final class Buffers {
    private Buffers() {}

    /** Makes a call that reads a buffer. */
    public static void pass(byte[] bytes, BiConsumer<TF_Buffer, TF_Status> function) {
        TF_Buffer buffer = TF_NewBufferFromString(bytes, bytes.length);
        try {
            Statuses.run(status -> function.accept(buffer, status));
        } finally {
            TF_DeleteBuffer(buffer);
        }
    }

    /** Makes a call that fills a buffer. */
    public static byte[] receive(BiConsumer<TF_Buffer, TF_Status> function) {
        TF_Buffer buffer = TF_NewBuffer();
        try {
            Statuses.run(status -> function.accept(buffer, status));
            return copy(buffer.data(), buffer.length());
        } finally {
            TF_DeleteBuffer(buffer);
        }
    }

    /** Reads a buffer that the caller owns, and deletes it. */
    public static byte[] take(TF_Buffer buffer) {
        try {
            return copy(buffer.data(), buffer.length());
        } finally {
            TF_DeleteBuffer(buffer);
        }
    }

    /** A view's bytes as UTF-8 text. */
    public static String readText(TF_StringView view) {
        return new String(copy(view.data(), view.len()), StandardCharsets.UTF_8);
    }

    /** Copies {@code length} bytes, an unsigned count. */
    public static byte[] copy(@Nullable Pointer data, long length) {
        if (Long.compareUnsigned(length, Shapes.MAX_ARRAY) > 0) {
            throw new IllegalArgumentException(
                    Long.toUnsignedString(length) + " bytes are more than a Java array holds (2 GB)");
        }
        if (length > 0 && Pointer.isNull(data)) {
            throw new IllegalArgumentException("The data is null, but the length is " + length);
        }
        byte[] bytes = new byte[(int) length];
        if (length > 0) {
            new BytePointer(data).get(bytes);
        }
        return bytes;
    }
}
