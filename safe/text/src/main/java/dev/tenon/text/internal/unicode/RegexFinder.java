package dev.tenon.text.internal.unicode;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.support.Names;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the matches of a regular expression, and aborts one whose backtracking is not linear in the text. */
record RegexFinder(Pattern pattern) implements MatchFinder {
    /** Published tokenizers' expressions read each character fewer than 30 times. */
    private static final long MAX_READS_PER_CHARACTER = 1000;

    private static final long MIN_READ_LIMIT = 1_000_000;

    @Override
    public void findMatches(CharSequence text, int from, int to, IntList matches) {
        Matcher matcher = pattern.matcher(new MeteredText(text, MIN_READ_LIMIT + MAX_READS_PER_CHARACTER * (to - from)))
                .region(from, to);
        int previousEnd = -1;
        try {
            while (matcher.find()) {
                int start = matcher.start();
                int end = matcher.end();
                // Oniguruma reports no empty match directly after another match, and none inside a code point.
                boolean isSkipped = start == end
                        && (start == previousEnd || (start < to && Character.isLowSurrogate(text.charAt(start))));
                if (!isSkipped) {
                    matches.add(start);
                    matches.add(end);
                    previousEnd = end;
                }
            }
        } catch (StackOverflowError e) {
            throw createBacktrackingError(to - from);
        }
    }

    private TenonException createBacktrackingError(int textLength) {
        return new TenonException(
                ErrorCode.RESOURCE_EXHAUSTED,
                "The tokenizer's regular expression " + Names.quote(pattern.pattern())
                        + " exceeds the backtracking limit on a text of " + textLength + " characters");
    }

    /** A view that throws after a number of reads. */
    private final class MeteredText implements CharSequence {
        private final CharSequence text;
        private long remainingReadCount;

        MeteredText(CharSequence text, long readLimit) {
            this.text = text;
            this.remainingReadCount = readLimit;
        }

        @Override
        public char charAt(int index) {
            if (--remainingReadCount < 0) {
                throw createBacktrackingError(text.length());
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text.toString();
        }
    }
}
