package dev.tenon.text.internal.vocabulary;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.AlignedText;

/** Splits one word into tokens. Thread-safe. */
public interface WordModel {
    /** Adds the tokens of a non-empty range of {@code text}. */
    void tokenize(AlignedText text, int from, int to, TokenList tokens);

    /** The model that the {@code model} object of a {@code tokenizer.json} describes. */
    static WordModel create(Settings settings, ModelTables tables) {
        Vocabulary vocabulary = tables.vocabulary();
        return switch (settings.getString("type", inferType(settings, tables))) {
            case "WordPiece" -> new WordPieceModel(settings, vocabulary);
            case "BPE" -> new BpeModel(settings, tables);
            case "Unigram" -> new UnigramModel(settings, tables);
            case "WordLevel" -> {
                UnknownToken unknown = UnknownToken.find(settings, vocabulary);
                yield (text, from, to, tokens) -> {
                    int id = vocabulary.findId(text.substring(from, to));
                    tokens.add(id == Vocabulary.ABSENT ? unknown.requireId() : id, text, from, to);
                };
            }
            default -> throw settings.createUnsupportedError("type", "use WordPiece, BPE, Unigram or WordLevel");
        };
    }

    /** Files from before 2021, such as those of the original BERT and RoBERTa, don't name the model's type. */
    private static String inferType(Settings settings, ModelTables tables) {
        if (!tables.scores().isEmpty()) {
            return "Unigram";
        }
        if (!tables.mergeParts().isEmpty()) {
            return "BPE";
        }
        return settings.has("max_input_chars_per_word") ? "WordPiece" : "WordLevel";
    }
}
