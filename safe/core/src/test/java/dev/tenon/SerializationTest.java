package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class SerializationTest {
    /** Streams like this one are in users' stores, so it must always open. */
    private static final String STORED =
            "rO0ABXVyABNbTGRldi50ZW5vbi5UZW5zb3I7Eyy/Du2bJ78CAAB4cAAAAAJzcgAaZGV2LnRlbm9uLlNlcmlhbGl6ZWRUZW5zb3IA"
                    + "AAAAAAAAAAIABEwABGRhdGF0ABJMamF2YS9sYW5nL09iamVjdDtMAAVkdHlwZXQAEUxkZXYvdGVub24vRFR5cGU7WwAHb2Zmc2V0"
                    + "c3QAAltJWwAFc2hhcGV0AAJbSnhwdXIAAltGC5yBiSLgDEICAAB4cAAAAAI/gAAAQAAAAH5yAA9kZXYudGVub24uRFR5cGUAAAAA"
                    + "AAAAABIAAHhyAA5qYXZhLmxhbmcuRW51bQAAAAAAAAAAEgAAeHB0AAdGTE9BVDMycHVyAAJbSnggBLUSsXWTAgAAeHAAAAACAAAA"
                    + "AAAAAAIAAAAAAAAAAXNxAH4AAnVyAAJbQqzzF/gGCFTgAgAAeHAAAAAG5p2x5LqsfnEAfgAKdAAGU1RSSU5HdXIAAltJTbpgJnbq"
                    + "sqUCAAB4cAAAAAMAAAAAAAAABgAAAAZ1cQB+AA4AAAABAAAAAAAAAAI=";

    @Test
    void aStoredStreamStillOpens() throws Exception {
        assertThat((Tensor[]) read(Base64.getDecoder().decode(STORED)))
                .containsExactly(Tensor.of(new float[] {1, 2}, 2, 1), Tensor.of(new String[] {"東京", ""}));
    }

    @Test
    void aStreamWhoseDataDoesNotFitIsRefused() throws IOException {
        byte[] shortData = write(new SerializedTensor(DType.FLOAT32, new long[] {3}, new float[2], null));
        byte[] badOffsets = write(new SerializedTensor(DType.STRING, new long[] {2}, new byte[2], new int[] {0, 9, 2}));

        assertThatThrownBy(() -> read(shortData)).isInstanceOf(InvalidObjectException.class);
        assertThatThrownBy(() -> read(badOffsets)).isInstanceOf(InvalidObjectException.class);
    }

    static byte[] write(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream stream = new ObjectOutputStream(bytes)) {
            stream.writeObject(value);
        }
        return bytes.toByteArray();
    }

    static Object read(byte[] bytes) throws IOException, ClassNotFoundException {
        try (ObjectInputStream stream = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return stream.readObject();
        }
    }
}
