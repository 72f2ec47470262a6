package dev.tenon.text.internal.tokenizer;

import com.google.gson.JsonObject;
import dev.tenon.text.internal.json.Settings;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A directory's {@code tokenizer_config.json}, by which {@code transformers} overrides parts of {@code tokenizer.json}.
 *
 * @param className the tokenizer's Python class, without the suffixes {@code Tokenizer} and {@code Fast}, in lower case
 */
public record TokenizerConfig(Settings settings, String className) {
    private static final Set<String> BERT_CLASSES = Set.of("bert", "distilbert", "electra");

    /** Reads the file if it exists. Without a class in it, the class follows from {@code config.json}. */
    public static TokenizerConfig read(Path directory) {
        Settings settings = Settings.readOptional(directory.resolve("tokenizer_config.json"));
        Settings model = Settings.readOptional(directory.resolve("config.json"));
        String className = settings.getString(
                "tokenizer_class", model.getString("tokenizer_class", model.getString("model_type", "bert")));
        return new TokenizerConfig(
                settings, className.replaceFirst("Tokenizer(Fast)?$", "").toLowerCase(Locale.ROOT));
    }

    /** The most tokens that the model takes. A file without a limit has 1e30, which saturates. */
    public int getMaxLength() {
        return (int) settings.getDouble("model_max_length", Integer.MAX_VALUE);
    }

    /** Whether the tokenizer passes type ids to the model. If not, all tokens have type 0. */
    public boolean hasTypeIds() {
        if (settings.has("model_input_names")) {
            return settings.getStrings("model_input_names").contains("token_type_ids");
        }
        // The generic class passes them in transformers 4, where it is PreTrainedTokenizerFast, but not in 5.
        return Set.of("bert", "electra", "pretrained").contains(className);
    }

    boolean isBertTokenizer() {
        return BERT_CLASSES.contains(className);
    }

    boolean splitsSpecialTokens() {
        return settings.getBoolean("split_special_tokens", false);
    }

    /** The token for a role such as {@code cls}, which is saved as a string or as an object. */
    String getSpecialToken(String role, String defaultToken) {
        String key = role + "_token";
        return settings.json().get(key) instanceof JsonObject
                ? settings.getSection(key).getString("content")
                : settings.getString(key, defaultToken);
    }

    /** Edits the parsed {@code tokenizer.json}. */
    void applyTo(Settings root) {
        Settings normalizer = root.getSection("normalizer");
        if ((isBertTokenizer() || className.equals("mpnet"))
                && normalizer.getString("type", "").equals("BertNormalizer")) {
            boolean lowercases = settings.getBoolean("do_lower_case", true);
            normalizer.json().addProperty("lowercase", lowercases);
            normalizer.json().addProperty("strip_accents", settings.getBoolean("strip_accents", lowercases));
            normalizer.json().addProperty("handle_chinese_chars", settings.getBoolean("tokenize_chinese_chars", true));
        }
        Settings preTokenizer = root.getSection("pre_tokenizer");
        if ((settings.has("add_prefix_space") || className.equals("roberta"))
                && preTokenizer.getString("type", "").equals("ByteLevel")) {
            preTokenizer.json().addProperty("add_prefix_space", settings.getBoolean("add_prefix_space", false));
        }
        if (settings.has("truncation_side")) {
            JsonObject truncation = root.getSection("truncation").json();
            truncation.addProperty("direction", settings.getString("truncation_side"));
            root.json().add("truncation", truncation);
        }
    }

    /** The added tokens by ascending id. They replace those of {@code tokenizer.json} with the same content. */
    List<Settings> readAddedTokens() {
        Settings tokensById = settings.getSection("added_tokens_decoder");
        return tokensById.keys().stream()
                .sorted(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
                .map(tokensById::getSection)
                .toList();
    }
}
