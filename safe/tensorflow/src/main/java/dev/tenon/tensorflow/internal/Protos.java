package dev.tenon.tensorflow.internal;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;

/** Parses protocol buffers without a checked exception. */
public final class Protos {
    private Protos() {}

    /** Throws {@link IllegalArgumentException} if the bytes are not a serialized {@code what}. */
    public static <T> T parse(Parser<T> parser, byte[] bytes, String what) {
        try {
            return parser.parseFrom(bytes);
        } catch (StackOverflowError e) {
            // Protobuf 3.21 doesn't limit the nesting of unknown groups.
            throw new IllegalArgumentException("The bytes are nested too deeply to be a serialized " + what);
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalArgumentException("The bytes are not a serialized " + what + ": " + e.getMessage(), e);
        }
    }
}
