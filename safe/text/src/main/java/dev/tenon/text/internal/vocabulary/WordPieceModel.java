package dev.tenon.text.internal.vocabulary;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.AlignedText;

/** Takes the longest token at each index. A word that can't be covered becomes one unknown token. */
final class WordPieceModel implements WordModel {
    private final Trie firstTokens;
    private final Trie continuationTokens;
    private final UnknownToken unknown;
    private final int maxWordLength;

    WordPieceModel(Settings settings, Vocabulary vocabulary) {
        firstTokens = vocabulary.createTrie("");
        continuationTokens = vocabulary.createTrie(settings.getString("continuing_subword_prefix", "##"));
        unknown = UnknownToken.find(settings, vocabulary);
        maxWordLength = settings.getInt("max_input_chars_per_word", 100);
    }

    @Override
    public void tokenize(AlignedText text, int from, int to, TokenList tokens) {
        int initialSize = tokens.size();
        boolean isTooLong = to - from > maxWordLength && Character.codePointCount(text, from, to) > maxWordLength;
        int index = from;
        while (index < to) {
            Trie.Match match =
                    isTooLong ? null : (index == from ? firstTokens : continuationTokens).findLongest(text, index, to);
            if (match == null) {
                tokens.truncate(initialSize);
                tokens.add(unknown.requireId(), text, from, to);
                return;
            }
            tokens.add(match.value(), text, index, match.end());
            index = match.end();
        }
    }
}
