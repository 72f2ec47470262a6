package dev.tenon.integration.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tenon.integration.Zips;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A zip's names and contents back to back, without checksums or offsets. A fuzzer's changes to a real zip stop at
 * those; changes to this form reach the parser behind them.
 */
final class FlatZip {
    private static final String MARK = "\n==> ";

    private FlatZip() {}

    static boolean isFlat(byte[] input) {
        return new String(input, 0, Math.min(input.length, MARK.length()), ISO_8859_1).equals(MARK);
    }

    static byte[] of(Map<String, byte[]> files) {
        StringBuilder flat = new StringBuilder();
        files.forEach((name, content) -> flat.append(MARK + name + "\n" + new String(content, ISO_8859_1)));
        return flat.toString().getBytes(ISO_8859_1);
    }

    static byte[] pack(byte[] flat) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        for (String part : new String(flat, ISO_8859_1).split(MARK)) {
            int end = part.indexOf('\n');
            if (end >= 0 && end < Short.MAX_VALUE) {
                files.put(part.substring(0, end), part.substring(end + 1).getBytes(ISO_8859_1));
            }
        }
        return Zips.pack(files);
    }
}
