package dev.tenon.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Files for the tests of this module, which the shared test helpers depend on and so can't serve. */
public final class Fixtures {
    private Fixtures() {}

    public static Path corpus(String relative) {
        return Path.of(System.getProperty("tenon.root"), "safe/testing/corpus", relative);
    }

    public static byte[] zip(Map<String, byte[]> files) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue());
            }
        }
        return bytes.toByteArray();
    }

    static byte[] npy(String descr, String shape, int dataBytes) {
        byte[] dict = ("{'descr': '" + descr + "', 'fortran_order': False, 'shape': (" + shape + ")}").getBytes(UTF_8);
        return ByteBuffer.allocate(10 + dict.length + dataBytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(new byte[] {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0})
                .putShort((short) dict.length)
                .put(dict)
                .array();
    }

    static byte[] safetensors(String header, int dataBytes) {
        byte[] json = header.replace('\'', '"').getBytes(UTF_8);
        return ByteBuffer.allocate(8 + json.length + dataBytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(json.length)
                .put(json)
                .array();
    }

    public static void assertRefused(ThrowingCallable action, ErrorCode code, String... words) {
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(action)
                .withMessageContainingAll(words)
                .matches(e -> e.code() == code, code.toString());
    }
}
