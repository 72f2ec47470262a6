package dev.tenon.tensorflow.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import com.google.protobuf.UnsafeByteOperations;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.support.Text;
import dev.tenon.tensorflow.internal.NativeBytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.SavedModel;

/**
 * A copy of a GraphDef or {@code saved_model.pb}, binary or text, outside the heap. The constants in what it parses
 * point into that copy, so nothing parsed may be used after it is closed.
 */
public final class GraphFile implements AutoCloseable {
    /** A binary graph has a control character, as a tag or a length, well within this many bytes. */
    private static final int SNIFFED_BYTES = 512;

    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final String name;
    private final NativeBytes bytes;

    private GraphFile(String name, NativeBytes bytes) {
        this.name = name;
        this.bytes = bytes;
    }

    public static GraphFile read(Path path) {
        try {
            NativeBytes bytes = new NativeBytes(Files.size(path));
            try (FileChannel channel = FileChannel.open(path)) {
                ByteBuffer target = bytes.buffer();
                boolean more = true;
                while (more && target.hasRemaining()) {
                    more = channel.read(target) >= 0;
                }
                return new GraphFile(String.valueOf(path.getFileName()), bytes);
            } catch (IOException e) {
                bytes.close();
                throw e;
            }
        } catch (IOException e) {
            throw TenonException.of(e);
        }
    }

    public GraphDef graphDef() {
        return parse(GraphDef.newBuilder()).build();
    }

    SavedModel savedModel() {
        return parse(SavedModel.newBuilder()).build();
    }

    long size() {
        return bytes.buffer().remaining();
    }

    TenonException corrupt(String detail) {
        return new TenonException(ErrorCode.CORRUPT_FILE, Text.printable(name + " is truncated or corrupt: " + detail));
    }

    private <B extends Message.Builder> B parse(B builder) {
        try {
            if (isText()) {
                CharBuffer text = UTF_8.decode(bytes.buffer());
                text.position(text.hasRemaining() && text.get(0) == BYTE_ORDER_MARK ? 1 : 0);
                TextFormat.Parser.newBuilder()
                        .setAllowUnknownFields(true)
                        .build()
                        .merge((CharSequence) text, builder);
            } else {
                CodedInputStream input =
                        UnsafeByteOperations.unsafeWrap(bytes.buffer()).newCodedInput();
                input.enableAliasing(true);
                builder.mergeFrom(input);
                input.checkLastTagWas(0);
            }
            return builder;
        } catch (IOException | StackOverflowError e) {
            throw corrupt(e instanceof IOException ? String.valueOf(e.getMessage()) : "it is nested too deeply");
        }
    }

    private boolean isText() {
        ByteBuffer start = bytes.buffer();
        for (int i = 0; i < Math.min(start.limit(), SNIFFED_BYTES); i++) {
            byte b = start.get(i);
            if (b >= 0 && b < ' ' && b != '\n' && b != '\r' && b != '\t') {
                return false;
            }
        }
        return true;
    }

    @Override
    public void close() {
        bytes.close();
    }
}
