package dev.tenon.text.internal.tokenizer;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.tokenizer.Splitter.Behavior;
import dev.tenon.text.internal.unicode.AlignedText;
import dev.tenon.text.internal.unicode.CharacterClasses;
import dev.tenon.text.internal.unicode.MatchFinder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Creates the pre-tokenizers, which split a normalized text into words. Each is thread-safe. */
final class PreTokenizers {
    /** The expression of GPT-2, which the ByteLevel pre-tokenizer implies. */
    private static final String GPT2_REGEX =
            "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+";

    private static final Splitter WHITESPACE_SPLITTER =
            Splitter.ofCodePoints(CharacterClasses::isWhitespace, Behavior.REMOVED);

    private PreTokenizers() {}

    static UnaryOperator<Words> create(Settings settings) {
        if (settings.keys().isEmpty()) {
            return UnaryOperator.identity();
        }
        return switch (settings.getString("type")) {
            case "Sequence" ->
                chain(settings.getSections("pretokenizers").stream()
                        .map(PreTokenizers::create)
                        .toList());
            case "BertPreTokenizer" ->
                chain(List.of(
                        WHITESPACE_SPLITTER,
                        Splitter.ofCodePoints(CharacterClasses::isPunctuation, Behavior.ISOLATED)));
            case "WhitespaceSplit" -> WHITESPACE_SPLITTER;
            case "Whitespace" -> new Splitter(MatchFinder.ofRegex("\\w+|[^\\w\\s]+"), Behavior.REMOVED, true);
            case "Punctuation" -> Splitter.ofCodePoints(CharacterClasses::isPunctuation, Behavior.read(settings));
            case "Digits" ->
                Splitter.ofCodePoints(
                        CharacterClasses::isNumeric,
                        settings.getBoolean("individual_digits", false) ? Behavior.ISOLATED : Behavior.CONTIGUOUS);
            case "CharDelimiterSplit" -> {
                int delimiter = settings.getCodePoint("delimiter");
                yield Splitter.ofCodePoints(codePoint -> codePoint == delimiter, Behavior.REMOVED);
            }
            case "Split" ->
                new Splitter(Patterns.read(settings), Behavior.read(settings), settings.getBoolean("invert", false));
            case "FixedLength" ->
                new Splitter(
                        MatchFinder.ofRegex("(?m:.{1," + settings.getSize("length", 5) + "})"),
                        Behavior.ISOLATED,
                        false);
            case "Metaspace" -> createMetaspace(settings);
            case "ByteLevel" -> createByteLevel(settings);
            default ->
                throw settings.createUnsupportedError("type", "see docs/text.md for the supported pre-tokenizers");
        };
    }

    private static UnaryOperator<Words> chain(List<UnaryOperator<Words>> steps) {
        return words -> {
            Words result = words;
            for (UnaryOperator<Words> step : steps) {
                result = step.apply(result);
            }
            return result;
        };
    }

    private static UnaryOperator<Words> createMetaspace(Settings settings) {
        Metaspace metaspace = Metaspace.read(settings);
        UnaryOperator<Words> replace = words -> words.rewrite(metaspace::encode);
        Splitter splitter =
                Splitter.ofCodePoints(codePoint -> codePoint == metaspace.replacement(), Behavior.MERGED_WITH_NEXT);
        return settings.getBoolean("split", true) ? chain(List.of(replace, splitter)) : replace;
    }

    private static UnaryOperator<Words> createByteLevel(Settings settings) {
        List<UnaryOperator<Words>> steps = new ArrayList<>();
        if (settings.getBoolean("add_prefix_space", true)) {
            steps.add(words -> words.rewrite(PreTokenizers::appendWithPrefixSpace));
        }
        if (settings.getBoolean("use_regex", true)) {
            steps.add(new Splitter(MatchFinder.ofRegex(GPT2_REGEX), Behavior.ISOLATED, false));
        }
        steps.add(words -> words.rewrite(ByteAlphabet::encode));
        return chain(steps);
    }

    private static void appendWithPrefixSpace(AlignedText source, int from, int to, AlignedText target) {
        if (source.charAt(from) != ' ') {
            target.appendAligned(' ', source, from);
        }
        target.appendRange(source, from, to);
    }
}
