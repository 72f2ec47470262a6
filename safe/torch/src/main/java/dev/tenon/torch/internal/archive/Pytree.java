package dev.tenon.torch.internal.archive;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import dev.tenon.support.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/**
 * How flat values nest in Python.
 *
 * @param keys each child's part of a flat name: a key, a dataclass's field or an index
 * @param fields each child as Python code spells it, which differs from its key in a NamedTuple
 */
record Pytree(boolean isLeaf, List<String> keys, List<String> fields, List<Pytree> children) {
    /** Room for about 100,000 leaves. */
    static final int MAX_TEXT = 8 << 20;

    static final int MAX_NAME = 1000;

    /** A leaf's flat name, and its path in Python code with dots between the steps. */
    record Leaf(String name, String source) {}

    /** From what {@code treespec_dumps} writes: a version, and then the tree. */
    static Pytree parse(String text, Map<String, ProgramFile.NamedTuple> namedTuples) {
        if (text.length() > MAX_TEXT) {
            throw Refusals.pastLimit("the structure of the arguments or results", (MAX_TEXT >> 20) + " MiB");
        }
        try {
            return of(JsonParser.parseString(text).getAsJsonArray().get(1), namedTuples);
        } catch (JsonParseException | IllegalStateException | IndexOutOfBoundsException e) {
            throw Refusals.corrupt("the structure of the arguments or results is malformed or nested too deep");
        }
    }

    /** Adds the leaves in order, named after this tree's own name. */
    void addLeaves(Leaf own, List<Leaf> leaves) {
        if (Math.max(own.name().length(), own.source().length()) > MAX_NAME) {
            throw Refusals.pastLimit("the name " + Names.quote(own.name()), MAX_NAME + " characters");
        }
        if (isLeaf) {
            leaves.add(own);
        }
        for (int i = 0; i < children.size(); i++) {
            children.get(i)
                    .addLeaves(new Leaf(own.name() + "." + keys.get(i), own.source() + "." + fields.get(i)), leaves);
        }
    }

    private static Pytree of(JsonElement json, Map<String, ProgramFile.NamedTuple> namedTuples) {
        Map<String, JsonElement> spec = json.getAsJsonObject().asMap();
        JsonElement type = spec.get("type");
        if (type == null || type.isJsonNull()) {
            return new Pytree(true, List.of(), List.of(), List.of());
        }
        List<Pytree> children = new ArrayList<>();
        for (JsonElement child : spec.getOrDefault("children_spec", type).getAsJsonArray()) {
            children.add(of(child, namedTuples));
        }
        JsonElement context = spec.getOrDefault("context", new JsonArray());
        List<String> keys = keysIn(context);
        if (keys == null || keys.size() != children.size()) {
            keys = IntStream.range(0, children.size()).mapToObj(String::valueOf).toList();
        }
        ProgramFile.NamedTuple tuple = context.isJsonPrimitive() ? namedTuples.get(context.getAsString()) : null;
        boolean named = tuple != null && tuple.fieldNames().size() == children.size();
        return new Pytree(false, keys, tuple != null && named ? tuple.fieldNames() : keys, children);
    }

    /**
     * Any class can be registered as a container, so this goes by the form of the context: a list of keys (dicts, and
     * the results of transformers), a list of fields that are set and one of those that are None (dataclasses), or an
     * object that holds the keys (defaultdict).
     */
    private static @Nullable List<String> keysIn(JsonElement context) {
        if (context.isJsonPrimitive()) {
            String text = context.getAsString();
            return text.startsWith("[") ? keysIn(JsonParser.parseString(text)) : null;
        }
        if (context instanceof JsonObject object && object.get("dict_context") instanceof JsonArray keys) {
            return keysIn(keys);
        }
        if (!(context instanceof JsonArray items)) {
            return null;
        }
        boolean dataclass =
                items.size() == 2 && items.get(0).isJsonArray() && items.get(1).isJsonArray();
        return (dataclass ? items.get(0).getAsJsonArray() : items)
                .asList().stream().map(Pytree::key).toList();
    }

    private static String key(JsonElement key) {
        JsonElement shown = key instanceof JsonObject member && member.has("name") ? member.get("name") : key;
        return shown.isJsonPrimitive() ? shown.getAsString() : shown.toString();
    }
}
