package dev.tenon.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Shapes;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;

/** NumPy's strings: cells of one width, padded with NUL, that hold UTF-32 text ({@code U}) or bytes ({@code S}). */
final class NpyStrings {
    /** Cells of no width take no room in the file, so its length doesn't bound their number. */
    private static final int MAX_EMPTY_CELLS = 1 << 20;

    private static final long PADDING_ALWAYS_ALLOWED = 1L << 30;
    private static final int MAX_PADDING_FACTOR = 1000;

    private byte[] bytes = new byte[0];
    private int length;

    private NpyStrings() {}

    static Tensor read(Input input, NpyHeader header) throws IOException {
        int size = Shapes.size(header.shape);
        boolean text = header.kind == NpyHeader.TEXT;
        int cell = Shapes.arrayLength(header.width * (text ? Integer.BYTES : 1), "bytes in a string");
        input.require((long) size * cell, "the data");
        if (cell == 0 && size > MAX_EMPTY_CELLS) {
            throw new TenonException(
                    ErrorCode.RESOURCE_EXHAUSTED,
                    size + " strings of no width are past the limit of " + MAX_EMPTY_CELLS);
        }
        NpyStrings strings = new NpyStrings();
        int[] offsets = {0};
        for (int done = 0; done < size; ) {
            int count = Math.min(size - done, Math.max(1, Input.CHUNK / Math.max(1, cell)));
            ByteBuffer cells = input.bytes(count * cell, "the data").order(header.order);
            if (offsets.length <= done + count) {
                offsets = Arrays.copyOf(offsets, (int) Math.min(size, 2L * (done + count)) + 1);
            }
            strings.reserve(count * cell);
            for (int i = 0; i < count; i++) {
                if (text) {
                    strings.addText(cells, i * cell, cell, done);
                } else {
                    strings.addBytes(cells, i * cell, cell);
                }
                offsets[++done] = strings.length;
            }
        }
        return Tensors.adoptStrings(header.shape, Arrays.copyOf(strings.bytes, strings.length), offsets);
    }

    private void reserve(int count) {
        int needed = Shapes.arrayLength((long) length + count, "bytes of strings");
        if (needed > bytes.length) {
            bytes = Arrays.copyOf(bytes, (int) Math.min(Shapes.MAX_ARRAY, Math.max(needed, 2L * bytes.length)));
        }
    }

    private void addBytes(ByteBuffer cells, int start, int cell) {
        int end = start + cell;
        while (end > start && cells.get(end - 1) == 0) {
            end--;
        }
        cells.get(start, bytes, length, end - start);
        length += end - start;
    }

    private void addText(ByteBuffer cells, int start, int cell, int index) {
        int end = start + cell;
        while (end > start && cells.getInt(end - Integer.BYTES) == 0) {
            end -= Integer.BYTES;
        }
        for (int at = start; at < end; at += Integer.BYTES) {
            int point = cells.getInt(at);
            if (point >= 0 && point < 0x80) {
                bytes[length++] = (byte) point;
            } else if (Character.isValidCodePoint(point) && Character.getType(point) != Character.SURROGATE) {
                for (byte unit : Character.toString(point).getBytes(UTF_8)) {
                    bytes[length++] = unit;
                }
            } else {
                throw Input.corrupt(String.format("string %d holds 0x%X, which is not a character", index, point));
            }
        }
    }

    /** Checks that the strings can be stored, and returns what writes them: as text if all are UTF-8. */
    static FileAccess.Writer writer(Tensor tensor) {
        byte[] bytes = (byte[]) Tensors.data(tensor);
        int[] offsets = Tensors.offsets(tensor);
        boolean text = isUtf8(bytes);
        int longest = 1;
        int longestText = 1;
        for (int i = 0; i < tensor.size(); i++) {
            int start = offsets[i];
            int end = offsets[i + 1];
            if (start < end && bytes[end - 1] == 0) {
                throw new IllegalArgumentException("String " + i + " ends in a NUL byte, which NumPy would drop");
            }
            text &= start == end || !continuesCharacter(bytes[start]);
            longest = Math.max(longest, end - start);
            longestText =
                    end - start > longestText ? Math.max(longestText, characters(bytes, start, end)) : longestText;
        }
        int cell = text ? Shapes.arrayLength((long) Integer.BYTES * longestText, "bytes in a string") : longest;
        long padded = (long) cell * tensor.size();
        if (padded > Math.max(PADDING_ALWAYS_ALLOWED, MAX_PADDING_FACTOR * ((long) bytes.length + tensor.size()))) {
            throw new IllegalArgumentException("NumPy pads every string to the longest, which would turn "
                    + bytes.length + " bytes into " + padded + "; write the long strings apart");
        }
        boolean asText = text;
        byte[] header = NpyHeader.encode(text ? "<U" + longestText : "|S" + longest, tensor.shape());
        return stream -> {
            stream.write(header);
            writeCells(bytes, offsets, cell, asText, stream);
        };
    }

    private static void writeCells(byte[] bytes, int[] offsets, int cell, boolean text, OutputStream stream)
            throws IOException {
        int size = offsets.length - 1;
        int perChunk = Math.min(size, Math.max(1, Input.CHUNK / cell));
        byte[] chunk = new byte[perChunk * cell];
        ByteBuffer cells = ByteBuffer.wrap(chunk).order(ByteOrder.LITTLE_ENDIAN);
        for (int done = 0; done < size; ) {
            int count = Math.min(size - done, perChunk);
            Arrays.fill(chunk, (byte) 0);
            for (int i = 0; i < count; i++, done++) {
                int length = offsets[done + 1] - offsets[done];
                if (text) {
                    putText(new String(bytes, offsets[done], length, UTF_8), cells.position(i * cell));
                } else {
                    System.arraycopy(bytes, offsets[done], chunk, i * cell, length);
                }
            }
            stream.write(chunk, 0, count * cell);
        }
    }

    private static void putText(String text, ByteBuffer cells) {
        for (int at = 0; at < text.length(); ) {
            int point = text.codePointAt(at);
            cells.putInt(point);
            at += Character.charCount(point);
        }
    }

    private static boolean isUtf8(byte[] bytes) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer source = ByteBuffer.wrap(bytes);
        CharBuffer discarded = CharBuffer.allocate(Math.min(bytes.length, Input.CHUNK));
        CoderResult result;
        do {
            result = decoder.decode(source, discarded.clear(), true);
        } while (result.isOverflow());
        return !result.isError();
    }

    private static int characters(byte[] bytes, int start, int end) {
        int count = 0;
        for (int at = start; at < end; at++) {
            count += continuesCharacter(bytes[at]) ? 0 : 1;
        }
        return count;
    }

    private static boolean continuesCharacter(byte unit) {
        return (unit & 0xC0) == 0x80;
    }
}
