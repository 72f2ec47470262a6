package dev.tenon.text.internal.json;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.support.Names;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/**
 * A JSON object in a model's file. A key whose value is null counts as absent, as {@code None} does in Python.
 *
 * @param keyPrefix the object's path in the file, with a final dot; empty for the root
 */
public record Settings(Path file, String keyPrefix, JsonObject json) {
    private static final int MAX_SIZE = 1 << 24;

    /** Reads a file that holds one object. */
    public static Settings read(Path file) {
        if (!(ModelFiles.readText(file, JsonParser::parseReader) instanceof JsonObject root)) {
            throw ModelFiles.createError(ErrorCode.CORRUPT_FILE, file, "expected a JSON object");
        }
        return new Settings(file, "", root);
    }

    /** Like {@link #read}, with no keys if the file doesn't exist. A dangling link is an incomplete download. */
    public static Settings readOptional(Path file) {
        return Files.exists(file) || Files.isSymbolicLink(file) ? read(file) : createEmpty(file);
    }

    public static Settings createEmpty(Path file) {
        return new Settings(file, "", new JsonObject());
    }

    /** Reads a file that holds an array of objects. */
    public static List<Settings> readArray(Path file) {
        Settings wrapper = createEmpty(file);
        wrapper.json.add("$", ModelFiles.readText(file, JsonParser::parseReader));
        return wrapper.getSections("$");
    }

    public boolean has(String key) {
        return json.has(key) && !json.get(key).isJsonNull();
    }

    public Set<String> keys() {
        return json.keySet();
    }

    public String getString(String key) {
        return toString(key, require(key));
    }

    public String getString(String key, String defaultValue) {
        return has(key) ? getString(key) : defaultValue;
    }

    /** A string of exactly one code point. */
    public int getCodePoint(String key) {
        String value = getString(key);
        if (value.codePointCount(0, value.length()) != 1) {
            throw createTypeError(key, "one character", require(key));
        }
        return value.codePointAt(0);
    }

    public boolean getBoolean(String key, boolean defaultValue) {
        if (!has(key)) {
            return defaultValue;
        }
        if (require(key) instanceof JsonPrimitive value && value.isBoolean()) {
            return value.getAsBoolean();
        }
        throw createTypeError(key, "true or false", require(key));
    }

    public double getDouble(String key, double defaultValue) {
        if (!has(key)) {
            return defaultValue;
        }
        if (require(key) instanceof JsonPrimitive value && value.isNumber()) {
            return value.getAsDouble();
        }
        throw createTypeError(key, "a number", require(key));
    }

    /** A non-negative integer. */
    public int getInt(String key) {
        return toInt(key, require(key));
    }

    /** A non-negative integer. */
    public int getInt(String key, int defaultValue) {
        return has(key) ? getInt(key) : defaultValue;
    }

    /** A positive integer that is small enough to size an array. */
    public int getSize(String key, int defaultValue) {
        int size = getInt(key, defaultValue);
        if (size < 1 || size > MAX_SIZE) {
            throw createInvalidError(key, "must be from 1 to " + MAX_SIZE + ", but is " + size);
        }
        return size;
    }

    /** A path relative to {@code directory}, which it must not leave. */
    public Path resolveRelativePath(String key, Path directory) {
        try {
            Path relative = Path.of(getString(key)).normalize();
            if (relative.isAbsolute() || relative.startsWith("..")) {
                throw createTypeError(key, "a path inside the model's directory", require(key));
            }
            return directory.resolve(relative);
        } catch (InvalidPathException e) {
            throw createTypeError(key, "a path", require(key));
        }
    }

    /** A nested object, with no keys if it is absent. */
    public Settings getSection(String key) {
        return toSection(key, has(key) ? require(key) : new JsonObject());
    }

    /** An array of objects; empty if it is absent. */
    public List<Settings> getSections(String key) {
        return mapArray(key, this::toSection);
    }

    /** An array of strings; empty if it is absent. */
    public List<String> getStrings(String key) {
        return mapArray(key, this::toString);
    }

    /** An array of non-negative integers; empty if it is absent. */
    public List<Integer> getInts(String key) {
        return mapArray(key, this::toInt);
    }

    /** The id in an array of a token and its id. */
    public int getTokenId(String key) {
        if (require(key) instanceof JsonArray pair && pair.size() == 2) {
            return toInt(key + "[1]", pair.get(1));
        }
        throw createTypeError(key, "an array of a token and its id", require(key));
    }

    /** An error for a value that no valid file has. */
    public TenonException createInvalidError(String key, String problem) {
        return ModelFiles.createError(ErrorCode.CORRUPT_FILE, file, Names.quote(keyPrefix + key) + " " + problem);
    }

    /** An error for a valid value that Tenon doesn't implement. */
    public TenonException createUnsupportedError(String key, String advice) {
        return ModelFiles.createError(
                ErrorCode.UNSUPPORTED_OPERATION,
                file,
                Names.quote(keyPrefix + key) + " is " + abbreviate(json.get(key)) + ", which is not supported; "
                        + advice);
    }

    private <T> List<T> mapArray(String key, BiFunction<String, JsonElement, T> convert) {
        if (!has(key)) {
            return List.of();
        }
        if (!(require(key) instanceof JsonArray array)) {
            throw createTypeError(key, "an array", require(key));
        }
        return IntStream.range(0, array.size())
                .mapToObj(index -> convert.apply(key + "[" + index + "]", array.get(index)))
                .toList();
    }

    private JsonElement require(String key) {
        if (!has(key)) {
            throw createInvalidError(key, "is missing");
        }
        return json.get(key);
    }

    private Settings toSection(String key, JsonElement element) {
        if (element instanceof JsonObject object) {
            return new Settings(file, keyPrefix + key + ".", object);
        }
        throw createTypeError(key, "an object", element);
    }

    private String toString(String key, JsonElement element) {
        if (element instanceof JsonPrimitive value && value.isString()) {
            return value.getAsString();
        }
        throw createTypeError(key, "a string", element);
    }

    private int toInt(String key, JsonElement element) {
        if (element instanceof JsonPrimitive value && value.isNumber()) {
            double number = value.getAsDouble();
            if (number >= 0 && number == (int) number) {
                return (int) number;
            }
        }
        throw createTypeError(key, "an integer from 0 to " + Integer.MAX_VALUE, element);
    }

    private TenonException createTypeError(String key, String expected, JsonElement actual) {
        return createInvalidError(key, "must be " + expected + ", but is " + abbreviate(actual));
    }

    private static String abbreviate(@Nullable JsonElement value) {
        String text = String.valueOf(value);
        return text.length() > 200 ? text.substring(0, 200) + "..." : text;
    }
}
