package dev.tenon.text.internal.tokenizer;

import dev.tenon.text.internal.json.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * How one or two sequences are joined with special tokens. Every type of post-processor reduces to this form.
 *
 * @param trimmers each removes the spaces at a token's ends from its offsets
 */
record PostProcessor(List<Part> single, List<Part> pair, List<OffsetTrimmer> trimmers) {
    private static final List<Part> PLAIN_SINGLE = List.of(new Sequence(0, 0));
    private static final List<Part> PLAIN_PAIR = List.of(new Sequence(0, 0), new Sequence(1, 1));

    /** An element of a template. */
    sealed interface Part {}

    /** The tokens of the first text (0) or of the second (1). */
    record Sequence(int textIndex, int typeId) implements Part {}

    /** One special token. */
    record SpecialToken(int id, int typeId) implements Part {}

    static PostProcessor create(Settings settings) {
        if (settings.keys().isEmpty()) {
            return new PostProcessor(PLAIN_SINGLE, PLAIN_PAIR, List.of());
        }
        return switch (settings.getString("type")) {
            case "TemplateProcessing" ->
                new PostProcessor(readTemplate(settings, "single", 1), readTemplate(settings, "pair", 2), List.of());
            case "BertProcessing" -> {
                List<Part> single = wrapFirstSequence(settings);
                Part separator = new SpecialToken(settings.getTokenId("sep"), 1);
                yield new PostProcessor(single, concat(single, List.of(new Sequence(1, 1), separator)), List.of());
            }
            case "RobertaProcessing" -> {
                List<Part> single = wrapFirstSequence(settings);
                List<Part> second = List.of(single.getLast(), new Sequence(1, 0), single.getLast());
                yield new PostProcessor(single, concat(single, second), readTrimmers(settings));
            }
            case "ByteLevel" -> new PostProcessor(PLAIN_SINGLE, PLAIN_PAIR, readTrimmers(settings));
            case "Sequence" -> createSequence(settings);
            default ->
                throw settings.createUnsupportedError("type", "see docs/text.md for the supported post-processors");
        };
    }

    List<Part> getTemplate(int textCount) {
        return textCount == 1 ? single : pair;
    }

    private boolean hasTemplate() {
        return !single.equals(PLAIN_SINGLE) || !pair.equals(PLAIN_PAIR);
    }

    private static PostProcessor createSequence(Settings settings) {
        PostProcessor result = new PostProcessor(PLAIN_SINGLE, PLAIN_PAIR, List.of());
        for (Settings element : settings.getSections("processors")) {
            PostProcessor next = create(element);
            if (result.hasTemplate() && next.hasTemplate()) {
                throw element.createUnsupportedError("type", "only one post-processor may add special tokens");
            }
            PostProcessor templates = next.hasTemplate() ? next : result;
            result = new PostProcessor(templates.single, templates.pair, concat(result.trimmers, next.trimmers));
        }
        return result;
    }

    private static List<Part> wrapFirstSequence(Settings settings) {
        return List.of(
                new SpecialToken(settings.getTokenId("cls"), 0),
                new Sequence(0, 0),
                new SpecialToken(settings.getTokenId("sep"), 0));
    }

    private static List<OffsetTrimmer> readTrimmers(Settings settings) {
        return settings.getBoolean("trim_offsets", true)
                ? List.of(new OffsetTrimmer(settings.getBoolean("add_prefix_space", true)))
                : List.of();
    }

    private static List<Part> readTemplate(Settings settings, String key, int textCount) {
        List<Part> parts = new ArrayList<>();
        for (Settings element : settings.getSections(key)) {
            if (element.has("Sequence")) {
                Settings sequence = element.getSection("Sequence");
                int textIndex = List.of("A", "B").indexOf(sequence.getString("id"));
                if (textIndex < 0 || textIndex >= textCount) {
                    throw sequence.createInvalidError("id", textCount == 1 ? "must be A" : "must be A or B");
                }
                parts.add(new Sequence(textIndex, sequence.getInt("type_id")));
                continue;
            }
            Settings token = element.getSection("SpecialToken");
            Settings definitions = settings.getSection("special_tokens");
            if (!definitions.has(token.getString("id"))) {
                throw definitions.createInvalidError(token.getString("id"), "is missing");
            }
            for (int id : definitions.getSection(token.getString("id")).getInts("ids")) {
                parts.add(new SpecialToken(id, token.getInt("type_id")));
            }
        }
        if (parts.stream().noneMatch(Sequence.class::isInstance)) {
            throw settings.createInvalidError(key, "must contain a sequence");
        }
        return List.copyOf(parts);
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
