package dev.tenon.io;

import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import dev.tenon.support.Names;
import dev.tenon.support.Text;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jetbrains.annotations.Nullable;

/**
 * JSON as maps, lists, strings, booleans, {@link Numeral}s and nulls. Unlike Gson's own tree it refuses a repeated key,
 * and takes the bare {@code NaN} and {@code Infinity} that Python writes without taking anything else that is invalid.
 */
final class JsonTree {
    private static final int MAX_NESTING = 128;
    private static final int MAX_PROBLEM_LENGTH = 300;
    /** Marks a bare word that was put in quotes. It is random, so that no string of the input starts with it. */
    private static final String BARE =
            Long.toHexString(ThreadLocalRandom.current().nextLong() | Long.MIN_VALUE);

    private static final Pattern STRING_OR_BARE = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"?|(NaN|-?Infinity)");

    /** A number as it was written, since only the dtype says how to read it. */
    record Numeral(String text) {}

    private JsonTree() {}

    static @Nullable Object parse(String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("the JSON is empty");
        }
        JsonReader json = new JsonReader(new StringReader(quoteBareWords(text)));
        json.setStrictness(Strictness.STRICT);
        json.setNestingLimit(MAX_NESTING);
        try {
            Object tree = value(json);
            requireEnd(json);
            return tree;
        } catch (IOException | IllegalStateException e) {
            throw new IllegalArgumentException(
                    "invalid JSON: " + problem(e)
                            + " (JSON has no comments, trailing commas, single quotes or text around it)",
                    e);
        }
    }

    static void requireEnd(JsonReader json) throws IOException {
        if (json.peek() != JsonToken.END_DOCUMENT) {
            throw new IOException("more text follows");
        }
    }

    /** Gson's message, without its advice to programmers. */
    static String problem(Exception failure) {
        String message = String.valueOf(failure.getMessage())
                .replace("Use JsonReader.setStrictness(Strictness.LENIENT) to accept malformed JSON", "unexpected text")
                .replaceFirst("\nSee https.*", "");
        return Text.printable(message.substring(0, Math.min(message.length(), MAX_PROBLEM_LENGTH)));
    }

    private static String quoteBareWords(String text) {
        return text.contains("NaN") || text.contains("Infinity")
                ? STRING_OR_BARE.matcher(text).replaceAll(match -> match.group(1) == null ? "$0" : '"' + BARE + "$0\"")
                : text;
    }

    private static @Nullable Object value(JsonReader json) throws IOException {
        return switch (json.peek()) {
            case BEGIN_OBJECT -> object(json);
            case BEGIN_ARRAY -> array(json);
            case NUMBER -> new Numeral(json.nextString());
            case BOOLEAN -> json.nextBoolean();
            case STRING -> {
                String text = json.nextString();
                yield text.startsWith(BARE) && isNonFinite(text.substring(BARE.length()))
                        ? new Numeral(text.substring(BARE.length()))
                        : text;
            }
            default -> {
                json.nextNull();
                yield null;
            }
        };
    }

    static boolean isNonFinite(String text) {
        return text.equals("NaN") || text.equals("Infinity") || text.equals("-Infinity");
    }

    private static Map<String, @Nullable Object> object(JsonReader json) throws IOException {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        json.beginObject();
        while (json.hasNext()) {
            String name = json.nextName();
            if (members.containsKey(name)) {
                throw new IllegalArgumentException("the key " + Names.quote(name) + " occurs twice");
            }
            members.put(name, value(json));
        }
        json.endObject();
        return members;
    }

    private static List<@Nullable Object> array(JsonReader json) throws IOException {
        List<@Nullable Object> items = new ArrayList<>();
        json.beginArray();
        while (json.hasNext()) {
            items.add(value(json));
        }
        json.endArray();
        return items;
    }
}
