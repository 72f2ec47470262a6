package dev.tenon.text.internal.tokenizer;

import static java.util.Objects.requireNonNull;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.AlignedText;
import dev.tenon.text.internal.unicode.CharacterClasses;
import dev.tenon.text.internal.vocabulary.TokenList;
import dev.tenon.text.internal.vocabulary.Trie;
import dev.tenon.text.internal.vocabulary.Vocabulary;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jetbrains.annotations.Nullable;

/** The tokens that are matched in a text before the model splits it, such as {@code [MASK]}. Thread-safe. */
final class AddedTokens {
    private final Vocabulary vocabulary = new Vocabulary();
    private final Map<Integer, AddedToken> tokensById = new HashMap<>();
    private final Map<Integer, String> normalizedContentsById = new HashMap<>();
    private final Index rawIndex = new Index();
    private final Index normalizedIndex = new Index();

    private record AddedToken(boolean isSingleWord, boolean stripsStart, boolean stripsEnd, boolean isSpecial) {}

    private record Index(Trie trie, BitSet firstCharacters) {
        Index() {
            this(new Trie(), new BitSet());
        }

        void put(String content, int id) {
            if (!content.isEmpty()) {
                trie.put(content, id);
                firstCharacters.set(content.charAt(0));
            }
        }
    }

    /** Receives a non-empty range of a text that has no added token. */
    interface SectionConsumer {
        void accept(AlignedText text, int from, int to);
    }

    /**
     * Like Python, this ignores the ids in the file: a token has the model's id for it, or the next free one. A later
     * definition of a token replaces an earlier one.
     *
     * @param matchesSpecial whether special tokens in a text are recognised, or tokenized as ordinary text
     */
    AddedTokens(
            List<Settings> definitions,
            Vocabulary modelVocabulary,
            UnaryOperator<AlignedText> normalizer,
            boolean matchesSpecial) {
        Map<String, Settings> definitionsByContent = new LinkedHashMap<>();
        definitions.forEach(definition -> definitionsByContent.put(definition.getString("content"), definition));
        definitionsByContent.remove("");
        int nextId = modelVocabulary.size();
        for (Map.Entry<String, Settings> entry : definitionsByContent.entrySet()) {
            String content = entry.getKey();
            Settings definition = entry.getValue();
            int id = modelVocabulary.findId(content) == Vocabulary.ABSENT ? nextId++ : modelVocabulary.findId(content);
            AddedToken token = new AddedToken(
                    definition.getBoolean("single_word", false),
                    definition.getBoolean("lstrip", false),
                    definition.getBoolean("rstrip", false),
                    definition.getBoolean("special", false));
            vocabulary.put(content, id);
            tokensById.put(id, token);
            if (token.isSpecial() && !matchesSpecial) {
                continue;
            }
            if (definition.getBoolean("normalized", !token.isSpecial())) {
                String normalized = normalizer.apply(AlignedText.of(content)).toString();
                normalizedIndex.put(normalized, id);
                normalizedContentsById.put(id, normalized);
            } else {
                rawIndex.put(content, id);
            }
        }
    }

    Vocabulary vocabulary() {
        return vocabulary;
    }

    /** The form in which a token is matched after normalization, which a decoder inverts; null if it has none. */
    @Nullable
    String findNormalizedContent(int id) {
        return normalizedContentsById.get(id);
    }

    /** The number of added tokens that {@code modelVocabulary} doesn't have. */
    int countMissingFrom(Vocabulary modelVocabulary) {
        return (int) tokensById.keySet().stream()
                .filter(id -> modelVocabulary.findToken(id) == null)
                .count();
    }

    boolean isSpecial(int id) {
        AddedToken token = tokensById.get(id);
        return token != null && token.isSpecial();
    }

    /** Adds the added tokens in {@code text} to {@code tokens}, and passes the ranges between them on, in order. */
    void split(AlignedText text, boolean isNormalized, TokenList tokens, SectionConsumer sections) {
        Index index = isNormalized ? normalizedIndex : rawIndex;
        int length = text.length();
        int sectionStart = 0;
        int start = 0;
        while (start < length) {
            Trie.Match match = index.firstCharacters().get(text.charAt(start))
                    ? index.trie().findLongest(text, start, length)
                    : null;
            if (match == null) {
                start++;
                continue;
            }
            AddedToken token = requireNonNull(tokensById.get(match.value()));
            if (!token.isSingleWord() || isWholeWord(text, start, match.end())) {
                int from = token.stripsStart() ? skipSpacesBackward(text, start, sectionStart) : start;
                int to = token.stripsEnd() ? skipSpacesForward(text, Math.max(match.end(), sectionStart)) : match.end();
                if (sectionStart < from) {
                    sections.accept(text, sectionStart, from);
                }
                tokens.add(match.value(), text, from, to);
                sectionStart = to;
            }
            start = match.end();
        }
        if (sectionStart < length) {
            sections.accept(text, sectionStart, length);
        }
    }

    private static boolean isWholeWord(AlignedText text, int from, int to) {
        return (from == 0 || !CharacterClasses.isWordCharacter(Character.codePointBefore(text, from)))
                && (to == text.length() || !CharacterClasses.isWordCharacter(text.codePointAt(to)));
    }

    private static int skipSpacesBackward(AlignedText text, int from, int limit) {
        int index = from;
        while (index > limit && CharacterClasses.isWhitespace(text.charAt(index - 1))) {
            index--;
        }
        return index;
    }

    private static int skipSpacesForward(AlignedText text, int from) {
        int index = from;
        while (index < text.length() && CharacterClasses.isWhitespace(text.charAt(index))) {
            index++;
        }
        return index;
    }
}
