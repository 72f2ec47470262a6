package dev.tenon.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.JsonWriter;
import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.support.Names;
import dev.tenon.support.Shapes;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The start of a safetensors file: a length, and JSON that says where each tensor lies in the rest. */
record SafeTensorsHeader(Map<String, Entry> entries, Map<String, String> metadata) {
    static final String METADATA = "__metadata__";

    /** The format's own limit. */
    private static final int MAX_LENGTH = 100_000_000;

    private static final Map<String, DType> DTYPES = Arrays.stream(DType.values())
            .filter(SafeTensorsHeader::holds)
            .collect(Collectors.toUnmodifiableMap(SafeTensorsHeader::code, dtype -> dtype));

    /** One tensor, whose bytes run from {@code start} up to {@code end} after the header. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Entry(String name, String code, long[] shape, long start, long end) {
        void checkByteCount() {
            // A double can't overflow here, and is exact up to any real file's size.
            double expected = Arrays.stream(shape).asDoubleStream().reduce(dtype().byteSize(), (a, b) -> a * b);
            if (expected != (double) (end - start) || Arrays.stream(shape).anyMatch(size -> size < 0)) {
                throw Input.corrupt("tensor " + Names.quote(name) + " is " + dtype() + Arrays.toString(shape)
                        + ", but has " + (end - start) + " bytes");
            }
        }

        DType dtype() {
            DType dtype = DTYPES.get(code);
            if (dtype == null) {
                throw new TenonException(
                        ErrorCode.UNSUPPORTED_FORMAT,
                        "tensor " + Names.quote(name) + " has the dtype " + Names.quote(code)
                                + ", which no Tensor has; convert it in Python, or read the others by name");
            }
            return dtype;
        }
    }

    static boolean holds(DType dtype) {
        return dtype != DType.STRING && dtype != DType.COMPLEX128;
    }

    static String code(DType dtype) {
        return switch (dtype) {
            case BOOL -> "BOOL";
            case BFLOAT16 -> "BF16";
            default -> dtype.name().substring(0, 1) + dtype.byteSize() * Byte.SIZE;
        };
    }

    static SafeTensorsHeader read(Input input) throws IOException {
        long length = input.bytes(Long.BYTES, "the header's length").getLong();
        if (length < 2 || length > MAX_LENGTH) {
            throw Input.corrupt("it is not a safetensors file, or is corrupt: a header has 2 to " + MAX_LENGTH
                    + " bytes, but this claims " + Long.toUnsignedString(length));
        }
        ByteBuffer bytes = input.bytes((int) length, "the header");
        SafeTensorsHeader header = new SafeTensorsHeader(new LinkedHashMap<>(), new LinkedHashMap<>());
        try {
            header.parse(new JsonReader(
                    new StringReader(UTF_8.newDecoder().decode(bytes).toString())));
        } catch (IOException | IllegalStateException | NumberFormatException e) {
            throw Input.corrupt("the header is corrupt: " + JsonTree.problem(e));
        }
        header.checkLayout(input);
        return header;
    }

    List<Entry> inFileOrder() {
        return entries.values().stream()
                .sorted(Comparator.comparingLong(Entry::start).thenComparingLong(Entry::end))
                .toList();
    }

    private void parse(JsonReader json) throws IOException {
        json.setStrictness(Strictness.STRICT);
        json.beginObject();
        while (json.hasNext()) {
            String name = json.nextName();
            if (name.equals(METADATA)) {
                parseMetadata(json);
            } else if (entries.put(name, parseEntry(name, json)) != null) {
                throw Input.corrupt("tensor " + Names.quote(name) + " occurs twice");
            }
        }
        json.endObject();
        JsonTree.requireEnd(json);
    }

    private void parseMetadata(JsonReader json) throws IOException {
        if (json.peek() == JsonToken.NULL) {
            json.nextNull();
            return;
        }
        json.beginObject();
        while (json.hasNext()) {
            metadata.put(json.nextName(), json.nextString());
        }
        json.endObject();
    }

    private static Entry parseEntry(String name, JsonReader json) throws IOException {
        String code = null;
        long[] shape = null;
        long[] offsets = {};
        json.beginObject();
        while (json.hasNext()) {
            switch (json.nextName()) {
                case "dtype" -> code = json.nextString();
                case "shape" -> shape = parseSizes(json);
                case "data_offsets" -> offsets = parseSizes(json);
                default -> json.skipValue();
            }
        }
        json.endObject();
        if (code == null || shape == null || offsets.length != 2) {
            throw Input.corrupt("tensor " + Names.quote(name) + " needs a dtype, a shape and two data_offsets");
        }
        return new Entry(name, code, shape, offsets[0], offsets[1]);
    }

    private static long[] parseSizes(JsonReader json) throws IOException {
        LongStream.Builder sizes = LongStream.builder();
        json.beginArray();
        for (int count = 0; json.hasNext(); count++) {
            if (count == Shapes.MAX_RANK) {
                throw Input.corrupt("a shape's rank is past the limit of " + Shapes.MAX_RANK);
            }
            sizes.add(json.nextLong());
        }
        json.endArray();
        return sizes.build().toArray();
    }

    /** The format allows neither gaps nor overlaps, which also bounds the tensors by the size of the file. */
    private void checkLayout(Input input) {
        long end = 0;
        for (Entry entry : inFileOrder()) {
            if (entry.start() != end || entry.end() < end) {
                throw Input.corrupt("tensor " + Names.quote(entry.name()) + " lies at bytes " + entry.start() + " to "
                        + entry.end() + ", but the data before it ends at " + end);
            }
            end = entry.end();
        }
        input.require(end, "the data");
        if (input.remaining() > end) {
            throw Input.corrupt((input.remaining() - end) + " bytes follow the last tensor");
        }
    }

    byte[] encode() throws IOException {
        StringWriter text = new StringWriter();
        JsonWriter json = new JsonWriter(text).beginObject();
        if (!metadata.isEmpty()) {
            json.name(METADATA).beginObject();
            for (Map.Entry<String, String> item : metadata.entrySet()) {
                json.name(item.getKey()).value(item.getValue());
            }
            json.endObject();
        }
        for (Entry entry : entries.values()) {
            json.name(entry.name()).beginObject().name("dtype").value(entry.code());
            writeSizes(json.name("shape"), entry.shape());
            writeSizes(json.name("data_offsets"), entry.start(), entry.end());
            json.endObject();
        }
        json.endObject().close();
        byte[] bytes = text.toString().getBytes(UTF_8);
        int padding = Math.floorMod(-bytes.length, Long.BYTES);
        if (bytes.length > MAX_LENGTH) {
            throw new IllegalArgumentException(
                    "The names and metadata take " + bytes.length + " bytes, past the limit of " + MAX_LENGTH);
        }
        return ByteBuffer.allocate(Long.BYTES + bytes.length + padding)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong((long) bytes.length + padding)
                .put(bytes)
                .put(" ".repeat(padding).getBytes(UTF_8))
                .array();
    }

    private static void writeSizes(JsonWriter json, long... sizes) throws IOException {
        json.beginArray();
        for (long size : sizes) {
            json.value(size);
        }
        json.endArray();
    }
}
