package dev.tenon.text.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import com.google.gson.stream.MalformedJsonException;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.support.Text;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Opens the files of a model directory, and reports those that are missing or were not downloaded. */
public final class ModelFiles {
    /** How to run a model whose architecture or settings are not built in. */
    public static final String EXPORT_ADVICE = "export the model in Python with torch.export.save(torch.export.export("
            + "model, (), inputs, dynamic_shapes=...), 'model.pt2'), and load that with Model.load; see docs/exporting.md";

    /** The largest JSON or vocabulary file. The largest published tokenizers have about 35 MB. */
    private static final long MAX_TEXT_BYTE_COUNT = 256L << 20;

    private static final byte[] LFS_PREFIX = "version https://git-lfs".getBytes(UTF_8);

    private ModelFiles() {}

    /** Parses the content of a text file. */
    public interface Parser<T> {
        T parse(BufferedReader reader) throws IOException;
    }

    /** Throws unless {@code file} is a regular file that holds its content, and not a Git LFS pointer to it. */
    public static void requireContent(Path file) {
        if (!Files.isRegularFile(file)) {
            throw createError(ErrorCode.NOT_FOUND, file, "no such file; download it into the model's directory");
        }
        try (InputStream stream = Files.newInputStream(file)) {
            if (Arrays.equals(stream.readNBytes(LFS_PREFIX.length), LFS_PREFIX)) {
                throw createError(
                        ErrorCode.CORRUPT_FILE,
                        file,
                        "it is a Git LFS pointer, not the file's content; run `git lfs pull` in the repository");
            }
        } catch (IOException e) {
            throw createReadError(file, e);
        }
    }

    /** Parses a UTF-8 file. */
    public static <T> T readText(Path file, Parser<T> parser) {
        requireContent(file);
        try (BufferedReader reader = Files.newBufferedReader(file)) {
            long byteCount = Files.size(file);
            if (byteCount == 0) {
                throw createError(ErrorCode.CORRUPT_FILE, file, "it is empty; download it again");
            }
            if (byteCount > MAX_TEXT_BYTE_COUNT) {
                throw createError(
                        ErrorCode.RESOURCE_EXHAUSTED,
                        file,
                        "it has " + byteCount + " bytes, but the limit is " + MAX_TEXT_BYTE_COUNT);
            }
            return parser.parse(reader);
        } catch (IOException | JsonParseException | IllegalStateException | NumberFormatException e) {
            // Gson reports an unexpected token as one of the two unchecked exceptions, and wraps some IOExceptions.
            throw createReadError(file, e.getCause() instanceof IOException cause ? cause : e);
        }
    }

    /** An error whose message starts with the file. */
    public static TenonException createError(ErrorCode code, Path file, String message) {
        return new TenonException(code, Text.printable(file + ": " + message));
    }

    private static TenonException createReadError(Path file, Exception cause) {
        if (cause instanceof CharacterCodingException) {
            return createError(ErrorCode.CORRUPT_FILE, file, "it is not UTF-8 text; save it as UTF-8");
        }
        if (cause instanceof IOException
                && !(cause instanceof MalformedJsonException)
                && !(cause instanceof EOFException)) {
            return createError(ErrorCode.IO_ERROR, file, "it can't be read: " + cause);
        }
        // Gson's advice to parse leniently is for programmers, not for the author of the file.
        String detail = String.valueOf(cause.getMessage())
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst("^Use JsonReader.* malformed JSON", "syntax error");
        return createError(
                ErrorCode.CORRUPT_FILE, file, "invalid JSON: " + detail.substring(0, Math.min(detail.length(), 300)));
    }
}
