package dev.tenon.text.internal.vocabulary;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.MalformedJsonException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The large parts of a model, which are streamed from the file instead of being parsed into a tree.
 *
 * @param scores a Unigram model's log probabilities, by id
 * @param mergeParts the left and the right token of each of a BPE model's merges, in the order of their ranks
 */
public record ModelTables(Vocabulary vocabulary, List<Double> scores, List<String> mergeParts) {
    public ModelTables() {
        this(new Vocabulary(), new ArrayList<>(), new ArrayList<>());
    }

    /** Reads the {@code model} object into these tables, and returns its other keys. */
    public JsonObject read(JsonReader reader) throws IOException {
        JsonObject settings = new JsonObject();
        reader.beginObject();
        while (reader.hasNext()) {
            String key = reader.nextName();
            switch (key) {
                case "vocab" -> readVocabulary(reader);
                case "merges" -> readMerges(reader);
                default -> settings.add(key, JsonParser.parseReader(reader));
            }
        }
        reader.endObject();
        return settings;
    }

    private void readVocabulary(JsonReader reader) throws IOException {
        if (reader.peek() == JsonToken.BEGIN_ARRAY) {
            readScoredVocabulary(reader);
            return;
        }
        reader.beginObject();
        while (reader.hasNext()) {
            String token = reader.nextName();
            int id = reader.nextInt();
            if (id < 0) {
                throw new MalformedJsonException("a token has the negative id " + id + " at " + reader.getPath());
            }
            vocabulary.put(token, id);
        }
        reader.endObject();
    }

    private void readScoredVocabulary(JsonReader reader) throws IOException {
        reader.beginArray();
        while (reader.hasNext()) {
            reader.beginArray();
            vocabulary.put(reader.nextString(), scores.size());
            scores.add(reader.nextDouble());
            reader.endArray();
        }
        reader.endArray();
    }

    private void readMerges(JsonReader reader) throws IOException {
        reader.beginArray();
        while (reader.hasNext()) {
            if (reader.peek() == JsonToken.BEGIN_ARRAY) {
                reader.beginArray();
                mergeParts.add(reader.nextString());
                mergeParts.add(reader.nextString());
                reader.endArray();
            } else {
                addMerge(reader.nextString(), reader);
            }
        }
        reader.endArray();
    }

    private void addMerge(String line, JsonReader reader) throws MalformedJsonException {
        if (line.startsWith("#version")) {
            return;
        }
        String[] parts = line.split(" ", -1);
        if (parts.length != 2) {
            throw new MalformedJsonException("expected two tokens separated by a space at " + reader.getPreviousPath());
        }
        Collections.addAll(mergeParts, parts);
    }
}
