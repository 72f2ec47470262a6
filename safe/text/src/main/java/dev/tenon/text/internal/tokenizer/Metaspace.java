package dev.tenon.text.internal.tokenizer;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.AlignedText;

/** SentencePiece's convention: a visible character stands for a space, and the text starts with one. */
record Metaspace(int replacement, PrependScheme prependScheme) {
    /** Which sections of a text, between its added tokens, start with the replacement. */
    enum PrependScheme {
        ALWAYS,
        FIRST,
        NEVER
    }

    static Metaspace read(Settings settings) {
        String defaultScheme = settings.getBoolean("add_prefix_space", true) ? "always" : "never";
        PrependScheme scheme = switch (settings.getString("prepend_scheme", defaultScheme)) {
            case "always" -> PrependScheme.ALWAYS;
            case "first" -> PrependScheme.FIRST;
            case "never" -> PrependScheme.NEVER;
            default -> throw settings.createInvalidError("prepend_scheme", "must be always, first or never");
        };
        return new Metaspace(settings.getCodePoint("replacement"), scheme);
    }

    void encode(AlignedText source, int from, int to, AlignedText target) {
        boolean needsPrefix = prependScheme == PrependScheme.ALWAYS
                || (prependScheme == PrependScheme.FIRST && source.getStart(from) == 0);
        if (needsPrefix && source.charAt(from) != ' ' && source.codePointAt(from) != replacement) {
            target.appendAligned(replacement, source, from);
        }
        for (int index = from; index < to; index = source.getNextIndex(index)) {
            int codePoint = source.codePointAt(index);
            target.appendAligned(codePoint == ' ' ? replacement : codePoint, source, index);
        }
    }

    String decode(String token, boolean isFirst) {
        return token.replace(
                Character.toString(replacement), isFirst && prependScheme != PrependScheme.NEVER ? "" : " ");
    }
}
