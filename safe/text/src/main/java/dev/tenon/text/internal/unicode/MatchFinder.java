package dev.tenon.text.internal.unicode;

import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Finds the occurrences of a pattern in a text. Thread-safe. */
public interface MatchFinder {
    /** Adds the start and the end of each match in a range, in order. */
    void findMatches(CharSequence text, int from, int to, IntList matches);

    /** Matches each single code point that satisfies {@code predicate}. */
    static MatchFinder ofCodePoints(IntPredicate predicate) {
        return (text, from, to, matches) -> {
            int index = from;
            while (index < to) {
                int codePoint = Character.codePointAt(text, index);
                int end = Math.min(to, index + Character.charCount(codePoint));
                if (predicate.test(codePoint)) {
                    matches.add(index);
                    matches.add(end);
                }
                index = end;
            }
        };
    }

    /** Matches a literal string. */
    static MatchFinder ofLiteral(String literal) {
        if (literal.codePointCount(0, literal.length()) == 1) {
            int expected = literal.codePointAt(0);
            return ofCodePoints(codePoint -> codePoint == expected);
        }
        return new RegexFinder(Pattern.compile(literal, Pattern.LITERAL));
    }

    /**
     * Matches a regular expression in Oniguruma's Ruby syntax.
     *
     * @throws PatternSyntaxException if it is invalid, or has a construct without an equivalent in Java
     */
    static MatchFinder ofRegex(String regex) {
        return new RegexFinder(OnigurumaSyntax.compile(regex));
    }
}
