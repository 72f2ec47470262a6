package dev.tenon.text.internal.tokenizer;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.MatchFinder;
import java.util.regex.PatternSyntaxException;

/** Reads the {@code pattern} key of a component. */
final class Patterns {
    private Patterns() {}

    static MatchFinder read(Settings component) {
        Settings pattern = component.getSection("pattern");
        if (pattern.has("String")) {
            return MatchFinder.ofLiteral(pattern.getString("String"));
        }
        try {
            return MatchFinder.ofRegex(pattern.getString("Regex"));
        } catch (PatternSyntaxException e) {
            throw pattern.createUnsupportedError("Regex", e.getDescription());
        }
    }
}
