package dev.tenon.text.internal.tokenizer;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import dev.tenon.ErrorCode;
import dev.tenon.support.Names;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.vocabulary.ModelTables;
import dev.tenon.text.internal.vocabulary.Vocabulary;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads a tokenizer from its file, or from a model's directory as {@code AutoTokenizer} does. */
public final class TokenizerReader {
    private TokenizerReader() {}

    /** Reads a {@code tokenizer.json}. */
    public static TokenizerPipeline readFile(Path file) {
        ModelTables tables = new ModelTables();
        return new TokenizerPipeline(parseJson(file, tables), tables, List.of(), true);
    }

    /** Reads a directory's {@code tokenizer.json}, or else its {@code vocab.txt}, and applies {@code config}. */
    public static TokenizerPipeline readDirectory(Path directory, TokenizerConfig config) {
        Path jsonFile = directory.resolve("tokenizer.json");
        Path vocabularyFile = directory.resolve("vocab.txt");
        ModelTables tables = new ModelTables();
        Settings root;
        if (Files.exists(jsonFile)) {
            root = parseJson(jsonFile, tables);
        } else if (Files.exists(vocabularyFile) && config.isBertTokenizer()) {
            root = parseBertVocabulary(vocabularyFile, tables.vocabulary(), config);
        } else {
            throw ModelFiles.createError(
                    ErrorCode.NOT_FOUND,
                    jsonFile,
                    "no such file; download it, or write it in Python with "
                            + "AutoTokenizer.from_pretrained(directory).save_pretrained(directory)");
        }
        config.applyTo(root);
        return new TokenizerPipeline(root, tables, config.readAddedTokens(), !config.splitsSpecialTokens());
    }

    private static Settings parseJson(Path file, ModelTables tables) {
        return ModelFiles.readText(file, text -> {
            JsonReader reader = new JsonReader(text);
            JsonObject root = new JsonObject();
            reader.beginObject();
            while (reader.hasNext()) {
                String key = reader.nextName();
                root.add(key, key.equals("model") ? tables.read(reader) : JsonParser.parseReader(reader));
            }
            reader.endObject();
            return new Settings(file, "", root);
        });
    }

    /** The tokenizer that {@code BertTokenizer} builds around a file with one token on each line. */
    private static Settings parseBertVocabulary(Path file, Vocabulary vocabulary, TokenizerConfig config) {
        List<String> tokens = ModelFiles.readText(file, BufferedReader::readAllLines);
        for (int id = 0; id < tokens.size(); id++) {
            vocabulary.put(tokens.get(id), id);
        }
        Map<String, List<Object>> specialTokens = new LinkedHashMap<>();
        for (String role : List.of("unk", "sep", "pad", "cls", "mask")) {
            String token = config.getSpecialToken(role, "[" + role.toUpperCase(Locale.ROOT) + "]");
            if (vocabulary.findId(token) == Vocabulary.ABSENT) {
                throw ModelFiles.createError(
                        ErrorCode.CORRUPT_FILE, file, "it lacks the special token " + Names.quote(token));
            }
            specialTokens.put(role, List.of(token, vocabulary.findId(token)));
        }
        Map<String, Object> postProcessor = new HashMap<>(specialTokens);
        postProcessor.put("type", "BertProcessing");
        Map<String, Object> root = Map.of(
                "added_tokens",
                specialTokens.values().stream()
                        .map(token -> Map.of("content", token.getFirst(), "special", true))
                        .toList(),
                "normalizer",
                Map.of("type", "BertNormalizer"),
                "pre_tokenizer",
                Map.of("type", "BertPreTokenizer"),
                "model",
                Map.of("type", "WordPiece", "unk_token", config.getSpecialToken("unk", "[UNK]")),
                "post_processor",
                postProcessor,
                "decoder",
                Map.of("type", "WordPiece"));
        return new Settings(file, "", new Gson().toJsonTree(root).getAsJsonObject());
    }
}
