package dev.tenon.text.internal.unicode;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Translates the constructs that mean something else to Java than in Oniguruma's Ruby syntax. */
final class OnigurumaSyntax {
    private static final int FLAGS = Pattern.UNICODE_CHARACTER_CLASS | Pattern.MULTILINE | Pattern.UNIX_LINES;

    private static final Pattern CONSTRUCT = Pattern.compile("""
            \\\\(?<sign>[pP])\\{(?<negation>\\^?)(?<property>[\\w ]+)\\}
            | \\[:(?<posixNegation>\\^?)(?<posix>[a-z]+):\\]
            | (?<escape>\\\\.)
            | \\{(?<minimum>\\d*)(?<maximum>,\\d*)?\\}(?<repetition>\\+?)
            | \\(\\?(?<options>[imx-]+)(?=[:)])
            """, Pattern.COMMENTS | Pattern.DOTALL);

    private OnigurumaSyntax() {}

    static Pattern compile(String regex) {
        Matcher constructs = CONSTRUCT.matcher(regex);
        return Pattern.compile(
                constructs.replaceAll(match -> Matcher.quoteReplacement(translate(match, regex))), FLAGS);
    }

    private static String translate(MatchResult match, String regex) {
        if (match.group("property") != null) {
            boolean isNegated =
                    match.group("sign").equals("P") == match.group("negation").isEmpty();
            return formatProperty(match.group("property").replace(' ', '_'), isNegated);
        }
        if (match.group("posix") != null) {
            return formatProperty(
                    match.group("posix"), !match.group("posixNegation").isEmpty());
        }
        if (match.group("options") != null) {
            return "(?" + match.group("options").replace('m', 's');
        }
        if (match.group("escape") != null) {
            return switch (match.group()) {
                case "\\h" -> "[0-9a-fA-F]";
                case "\\H" -> "[^0-9a-fA-F]";
                case "\\v" -> "\\x0B";
                default -> match.group();
            };
        }
        if (!match.group("repetition").isEmpty()) {
            // In Ruby's syntax this repeats the interval; in Java's it makes it possessive.
            throw new PatternSyntaxException("An interval followed by '+' is not supported", regex, match.start());
        }
        return match.group().replace("{,", "{0,");
    }

    private static String formatProperty(String name, boolean isNegated) {
        return (isNegated ? "\\P{Is" : "\\p{Is") + name + "}";
    }
}
