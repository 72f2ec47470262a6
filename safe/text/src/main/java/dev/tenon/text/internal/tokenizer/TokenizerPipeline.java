package dev.tenon.text.internal.tokenizer;

import static java.util.Objects.requireNonNull;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.AlignedText;
import dev.tenon.text.internal.vocabulary.ModelTables;
import dev.tenon.text.internal.vocabulary.TokenList;
import dev.tenon.text.internal.vocabulary.Vocabulary;
import dev.tenon.text.internal.vocabulary.WordModel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jetbrains.annotations.Nullable;

/** Runs the stages of a tokenizer. Immutable and thread-safe. */
public final class TokenizerPipeline {
    /** The longest text, in UTF-16 code units. */
    public static final int MAX_TEXT_LENGTH = 10_000_000;

    private final Vocabulary vocabulary;
    private final UnaryOperator<AlignedText> normalizer;
    private final AddedTokens addedTokens;
    private final UnaryOperator<Words> preTokenizer;
    private final WordModel model;
    private final PostProcessor postProcessor;
    private final UnaryOperator<List<String>> decoder;
    private final Truncation defaultTruncation;

    TokenizerPipeline(Settings root, ModelTables tables, List<Settings> configTokens, boolean matchesSpecialTokens) {
        vocabulary = tables.vocabulary();
        if (vocabulary.size() == 0) {
            throw root.createInvalidError("model.vocab", "is missing or empty; expected a tokenizer.json file");
        }
        normalizer = Normalizers.create(root.getSection("normalizer"));
        List<Settings> tokenDefinitions = new ArrayList<>(root.getSections("added_tokens"));
        tokenDefinitions.addAll(configTokens);
        addedTokens = new AddedTokens(tokenDefinitions, vocabulary, normalizer, matchesSpecialTokens);
        preTokenizer = PreTokenizers.create(root.getSection("pre_tokenizer"));
        model = WordModel.create(root.getSection("model"), tables);
        postProcessor = PostProcessor.create(root.getSection("post_processor"));
        decoder = Decoders.create(root.getSection("decoder"));
        defaultTruncation = Truncation.read(root.getSection("truncation"));
    }

    /** The truncation that the file specifies. */
    public Truncation defaultTruncation() {
        return defaultTruncation;
    }

    /** Encodes one text or a pair. */
    public EncodedText encode(List<String> texts, Truncation truncation, boolean addsSpecialTokens) {
        List<PostProcessor.Part> template = new ArrayList<>(postProcessor.getTemplate(texts.size()));
        if (!addsSpecialTokens) {
            template.removeIf(PostProcessor.SpecialToken.class::isInstance);
        }
        // How a pair is truncated depends on the full length of both texts.
        int tokenLimit = texts.size() == 1 && !truncation.keepsEnd() ? truncation.maxLength() : Integer.MAX_VALUE;
        List<TokenList> sequences =
                texts.stream().map(text -> tokenize(text, tokenLimit)).toList();
        int[] fullLengths = sequences.stream().mapToInt(TokenList::size).toArray();
        int[] lengths =
                truncation.computeLengths(fullLengths, addsSpecialTokens ? countSpecialTokens(texts.size()) : 0);
        int size = template.stream()
                .mapToInt(part -> part instanceof PostProcessor.Sequence(int textIndex, int _) ? lengths[textIndex] : 1)
                .sum();
        EncodedText encoded = new EncodedText(
                new int[size], new int[size], new int[size], new int[size], !Arrays.equals(lengths, fullLengths));
        int index = 0;
        for (PostProcessor.Part part : template) {
            switch (part) {
                case PostProcessor.SpecialToken(int id, int typeId) -> {
                    encoded.ids()[index] = id;
                    encoded.typeIds()[index++] = typeId;
                }
                case PostProcessor.Sequence(int textIndex, int typeId) -> {
                    int length = lengths[textIndex];
                    int first = truncation.keepsEnd() ? fullLengths[textIndex] - length : 0;
                    for (int i = 0; i < length; i++) {
                        copyToken(sequences.get(textIndex), first + i, encoded, index);
                        trimOffsets(texts.get(textIndex), i == 0, encoded, index);
                        encoded.typeIds()[index++] = typeId;
                    }
                }
            }
        }
        return encoded;
    }

    /** The number of special tokens that are added to one text or to a pair. */
    public int countSpecialTokens(int textCount) {
        return (int) postProcessor.getTemplate(textCount).stream()
                .filter(PostProcessor.SpecialToken.class::isInstance)
                .count();
    }

    private static void copyToken(TokenList source, int sourceIndex, EncodedText target, int targetIndex) {
        target.ids()[targetIndex] = source.getId(sourceIndex);
        target.starts()[targetIndex] = source.getStart(sourceIndex);
        target.ends()[targetIndex] = source.getEnd(sourceIndex);
    }

    private void trimOffsets(String text, boolean isFirst, EncodedText encoded, int index) {
        if (postProcessor.trimmers().isEmpty()) {
            return;
        }
        int id = encoded.ids()[index];
        // An added token includes the spaces that it has stripped.
        String token = addedTokens.vocabulary().findToken(id) != null
                ? text.substring(encoded.starts()[index], Math.max(encoded.starts()[index], encoded.ends()[index]))
                : requireNonNull(vocabulary.findToken(id));
        for (OffsetTrimmer trimmer : postProcessor.trimmers()) {
            trimmer.trim(token, text, isFirst, encoded, index);
        }
    }

    /** Tokenizes no further words once there are more than {@code tokenLimit} tokens. */
    private TokenList tokenize(String text, int tokenLimit) {
        if (text.length() > MAX_TEXT_LENGTH) {
            throw new IllegalArgumentException("text has " + text.length() + " characters, but the limit is "
                    + MAX_TEXT_LENGTH + "; split it into shorter texts");
        }
        TokenList tokens = new TokenList();
        AddedTokens.SectionConsumer tokenizeSection = (normalized, from, to) -> {
            Words section = new Words(normalized);
            section.add(from, to);
            Words words = preTokenizer.apply(section);
            for (int i = 0; i < words.size() && tokens.size() <= tokenLimit; i++) {
                model.tokenize(words.text(), words.getStart(i), words.getEnd(i), tokens);
            }
        };
        addedTokens.split(
                AlignedText.of(text),
                false,
                tokens,
                (raw, from, to) ->
                        addedTokens.split(normalizer.apply(raw.subSequence(from, to)), true, tokens, tokenizeSection));
        return tokens;
    }

    /** Joins the tokens into a text. */
    public String decode(int[] ids, boolean skipsSpecialTokens) {
        List<String> tokens = Arrays.stream(ids)
                .filter(id -> !skipsSpecialTokens || !isSpecial(id))
                .mapToObj(this::getTokenToDecode)
                .toList();
        return String.join("", decoder.apply(tokens));
    }

    private String getTokenToDecode(int id) {
        String token = findToken(id);
        if (token == null) {
            throw new IllegalArgumentException(
                    "ids contains " + id + ", which is not in the vocabulary of " + vocabularySize() + " tokens");
        }
        return Objects.requireNonNullElse(addedTokens.findNormalizedContent(id), token);
    }

    public boolean isSpecial(int id) {
        return addedTokens.isSpecial(id);
    }

    public @Nullable String findToken(int id) {
        String added = addedTokens.vocabulary().findToken(id);
        return added != null ? added : vocabulary.findToken(id);
    }

    /** The token's id, or {@link Vocabulary#ABSENT}. */
    public int findId(String token) {
        int added = addedTokens.vocabulary().findId(token);
        return added != Vocabulary.ABSENT ? added : vocabulary.findId(token);
    }

    /** The number of tokens, including the added ones. */
    public int vocabularySize() {
        return vocabulary.size() + addedTokens.countMissingFrom(vocabulary);
    }
}
