package dev.tenon.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.support.Names;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The start of an {@code .npy} file: a magic number, a version, and a Python dict with three keys. */
final class NpyHeader {
    static final char TEXT = 'U';
    static final char BYTES = 'S';

    private static final byte[] MAGIC = "\u0093NUMPY".getBytes(ISO_8859_1);
    /** NumPy itself stops at 10,000. */
    private static final int MAX_LENGTH = 1 << 16;

    private static final int ALIGNMENT = 64;
    private static final Pattern DESCR = entry("descr", "(\\[|['\"][^'\"]{0,40}['\"])");
    private static final Pattern ORDER = entry("fortran_order", "(True|False)");
    private static final Pattern SHAPE = entry("shape", "\\(([-0-9L,\\s]*+)\\)");
    private static final Pattern TYPE = Pattern.compile("([<>|=]?)([a-zA-Z])([0-9]{0,10})(\\[\\w+])?");
    private static final Map<String, DType> DTYPES = Arrays.stream(DType.values())
            .filter(dtype -> dtype != DType.STRING && dtype != DType.BFLOAT16)
            .collect(Collectors.toUnmodifiableMap(NpyHeader::code, dtype -> dtype));

    final DType dtype;
    final ByteOrder order;
    /** NumPy's letter for the kind of element. */
    final char kind;
    /** The characters or bytes in a string. */
    final long width;

    final boolean columnMajor;
    final long[] shape;

    private NpyHeader(String dict) {
        String descr = value(DESCR, dict, "descr");
        if (descr.equals("[")) {
            throw unsupported("a structured dtype; save each field as an array of its own");
        }
        Matcher type = TYPE.matcher(descr.substring(1, descr.length() - 1));
        if (!type.matches()) {
            throw unsupported("the unknown dtype " + Names.quote(descr.substring(1, descr.length() - 1)));
        }
        order = type.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        kind = type.group(2).charAt(0);
        width = type.group(3).isEmpty() ? 0 : Long.parseLong(type.group(3));
        dtype = dtypeOf(kind, width);
        columnMajor = value(ORDER, dict, "fortran_order").equals("True");
        shape = parseShape(value(SHAPE, dict, "shape"));
    }

    static NpyHeader read(Input input) throws IOException {
        byte[] magic = input.upTo(MAGIC.length);
        if (magic.length == 0) {
            throw Input.corrupt("the file is empty");
        }
        if (!Arrays.equals(magic, MAGIC)) {
            boolean zip = new String(magic, ISO_8859_1).startsWith("PK");
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_FORMAT,
                    "it is not an .npy file" + (zip ? " but a zip archive; read an .npz file with Npz" : ""));
        }
        int version = input.bytes(2, "the version").get();
        if (version < 1 || version > 3) {
            throw new TenonException(ErrorCode.UNSUPPORTED_FORMAT, ".npy version " + version + " is unknown");
        }
        long length = version == 1
                ? Short.toUnsignedLong(input.bytes(2, "the header").getShort())
                : Integer.toUnsignedLong(input.bytes(4, "the header").getInt());
        input.require(length, "the header");
        if (length > MAX_LENGTH) {
            throw new TenonException(
                    ErrorCode.RESOURCE_EXHAUSTED,
                    "a header of " + length + " bytes is past the limit of " + MAX_LENGTH);
        }
        return new NpyHeader(new String(input.bytes((int) length, "the header").array(), ISO_8859_1));
    }

    /** The header that NumPy would write. */
    static byte[] encode(String descr, long[] shape) {
        String dims = Arrays.stream(shape).mapToObj(Long::toString).collect(Collectors.joining(", "));
        String dict = "{'descr': '" + descr + "', 'fortran_order': False, 'shape': (" + dims
                + (shape.length == 1 ? ",), }" : "), }");
        int prefix = MAGIC.length + 4;
        String padded = dict + " ".repeat(Math.floorMod(-(prefix + dict.length() + 1), ALIGNMENT)) + "\n";
        return ByteBuffer.allocate(prefix + padded.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC)
                .putShort((short) 1)
                .putShort((short) padded.length())
                .put(padded.getBytes(ISO_8859_1))
                .array();
    }

    static String descr(DType dtype) {
        if (dtype == DType.BFLOAT16) {
            throw new IllegalArgumentException("NumPy has no bfloat16; cast to float32, or write with SafeTensors");
        }
        return (dtype.byteSize() == 1 ? "|" : "<") + code(dtype);
    }

    private static String code(DType dtype) {
        return dtype.toString().substring(0, 1) + dtype.byteSize();
    }

    private static DType dtypeOf(char kind, long width) {
        DType dtype = kind == TEXT || kind == BYTES ? DType.STRING : DTYPES.get(kind + Long.toString(width));
        if (dtype != null) {
            return dtype;
        }
        throw unsupported(
                switch (kind) {
                    case 'O' -> "pickled Python objects; save numbers or strings, such as array.astype(str)";
                    case 'M' -> "a datetime64 dtype; save array.astype('int64')";
                    case 'm' -> "a timedelta64 dtype; save array.astype('int64')";
                    case 'V' -> "raw bytes of no type, which is how NumPy saves bfloat16; save float32 or safetensors";
                    default -> "the dtype '" + kind + width + "', which no tensor has";
                });
    }

    private static long[] parseShape(String dims) {
        try {
            // Python 2 wrote 3L for 3.
            return dims.isBlank()
                    ? new long[0]
                    : Arrays.stream(dims.strip().split(","))
                            .mapToLong(
                                    dim -> Long.parseLong(dim.replace("L", "").strip()))
                            .toArray();
        } catch (NumberFormatException e) {
            throw Input.corrupt("the header has the invalid shape " + Names.quote(dims));
        }
    }

    private static Pattern entry(String key, String value) {
        return Pattern.compile("['\"]" + key + "['\"]\\s*+:\\s*+" + value);
    }

    private static String value(Pattern entry, String dict, String key) {
        Matcher matcher = entry.matcher(dict);
        if (!matcher.find()) {
            throw Input.corrupt("the header has no valid '" + key + "'");
        }
        return matcher.group(1);
    }

    private static TenonException unsupported(String content) {
        return new TenonException(ErrorCode.UNSUPPORTED_FORMAT, "the array has " + content);
    }
}
