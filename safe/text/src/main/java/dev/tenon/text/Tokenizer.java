package dev.tenon.text;

import dev.tenon.TenonException;
import dev.tenon.support.Checks;
import dev.tenon.text.internal.tokenizer.TokenizerConfig;
import dev.tenon.text.internal.tokenizer.TokenizerPipeline;
import dev.tenon.text.internal.tokenizer.TokenizerReader;
import dev.tenon.text.internal.tokenizer.Truncation;
import dev.tenon.text.internal.vocabulary.Vocabulary;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jetbrains.annotations.NotNull;

/**
 * A Hugging Face tokenizer in pure Java, which gives the ids of Python's {@code tokenizers} package. It never pads.
 * Immutable and thread-safe; it holds no native state.
 */
public final class Tokenizer {
    /** The most characters in one text, for a tokenizer and for every text model. */
    public static final int MAX_TEXT_LENGTH = TokenizerPipeline.MAX_TEXT_LENGTH;

    private final TokenizerPipeline pipeline;
    private final Truncation truncation;
    private final boolean addsSpecialTokens;

    Tokenizer(TokenizerPipeline pipeline, Truncation truncation, boolean addsSpecialTokens) {
        this.pipeline = pipeline;
        this.truncation = truncation;
        this.addsSpecialTokens = addsSpecialTokens;
    }

    /**
     * Reads a {@code tokenizer.json}, or the tokenizer of a model's directory with its {@code tokenizer_config.json}.
     * The result truncates if {@code tokenizer.json} specifies truncation.
     *
     * @throws TenonException if a file is missing or invalid, or uses an unsupported component
     */
    public static @NotNull Tokenizer load(@NotNull Path path) {
        TokenizerPipeline pipeline = Files.isDirectory(Checks.requireNonNull(path, "path"))
                ? TokenizerReader.readDirectory(path, TokenizerConfig.read(path))
                : TokenizerReader.readFile(path);
        return new Tokenizer(pipeline, pipeline.defaultTruncation(), true);
    }

    /** A tokenizer that truncates to {@code maxLength} tokens, special ones included, starting with the longer text. */
    public @NotNull Tokenizer withMaxLength(int maxLength) {
        if (maxLength < 1) {
            throw new IllegalArgumentException("maxLength must be positive, but is " + maxLength);
        }
        return new Tokenizer(pipeline, truncation.withMaxLength(maxLength), addsSpecialTokens);
    }

    /** A tokenizer that keeps every token. */
    public @NotNull Tokenizer withoutTruncation() {
        return withMaxLength(Integer.MAX_VALUE);
    }

    /** A tokenizer that does or doesn't insert special tokens such as {@code [CLS]}. By default it does. */
    public @NotNull Tokenizer withSpecialTokens(boolean addsSpecialTokens) {
        return new Tokenizer(pipeline, truncation, addsSpecialTokens);
    }

    /** The most tokens in an encoding; {@link Integer#MAX_VALUE} without truncation. */
    public int maxLength() {
        return truncation.maxLength();
    }

    /**
     * Encodes a text. An unpaired surrogate is read as U+FFFD.
     *
     * @throws IllegalArgumentException if the text has more than {@link #MAX_TEXT_LENGTH} characters
     */
    public @NotNull Encoding encode(@NotNull String text) {
        return encodeTexts(List.of(Checks.requireNonNull(text, "text")));
    }

    /** Encodes a pair of texts, such as a query and a document, as one sequence. */
    public @NotNull Encoding encode(@NotNull String first, @NotNull String second) {
        return encodeTexts(List.of(Checks.requireNonNull(first, "first"), Checks.requireNonNull(second, "second")));
    }

    private Encoding encodeTexts(List<String> texts) {
        return new Encoding(pipeline.encode(texts, truncation, addsSpecialTokens), pipeline);
    }

    /** The text of the tokens, without the special ones. */
    public @NotNull String decode(int @NotNull [] ids) {
        return decode(ids, true);
    }

    /**
     * The text of the tokens.
     *
     * @throws IllegalArgumentException if an id is not in the vocabulary
     */
    public @NotNull String decode(int @NotNull [] ids, boolean skipsSpecialTokens) {
        return pipeline.decode(Checks.requireNonNull(ids, "ids"), skipsSpecialTokens);
    }

    /** The id of a token as the vocabulary spells it. */
    public @NotNull OptionalInt findId(@NotNull String token) {
        int id = pipeline.findId(Checks.requireNonNull(token, "token"));
        return id == Vocabulary.ABSENT ? OptionalInt.empty() : OptionalInt.of(id);
    }

    /** The token of an id as the vocabulary spells it. */
    public @NotNull Optional<@NotNull String> findToken(int id) {
        return Optional.ofNullable(pipeline.findToken(id));
    }

    /** The number of tokens, including the added ones. */
    public int vocabularySize() {
        return pipeline.vocabularySize();
    }
}
