package dev.tenon.text.internal.tokenizer;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.IntList;
import dev.tenon.text.internal.unicode.MatchFinder;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;

/**
 * Splits each word at a delimiter.
 *
 * @param isInverted whether the delimiters are the ranges between the matches
 */
record Splitter(MatchFinder finder, Behavior behavior, boolean isInverted) implements UnaryOperator<Words> {
    /** What becomes of a delimiter. */
    enum Behavior {
        REMOVED,
        ISOLATED,
        MERGED_WITH_PREVIOUS,
        MERGED_WITH_NEXT,
        CONTIGUOUS;

        static Behavior read(Settings settings) {
            return switch (settings.getString("behavior", "Isolated")) {
                case "Removed" -> REMOVED;
                case "Isolated" -> ISOLATED;
                case "MergedWithPrevious" -> MERGED_WITH_PREVIOUS;
                case "MergedWithNext" -> MERGED_WITH_NEXT;
                case "Contiguous" -> CONTIGUOUS;
                default -> throw settings.createInvalidError("behavior", "is not a behavior of a delimiter");
            };
        }

        /** Whether two adjacent segments belong to one word. */
        private boolean joins(boolean isFirstDelimiter, boolean isSecondDelimiter) {
            return switch (this) {
                case REMOVED, ISOLATED -> false;
                case MERGED_WITH_PREVIOUS -> !isFirstDelimiter && isSecondDelimiter;
                case MERGED_WITH_NEXT -> isFirstDelimiter && !isSecondDelimiter;
                case CONTIGUOUS -> isFirstDelimiter == isSecondDelimiter;
            };
        }
    }

    static Splitter ofCodePoints(IntPredicate isDelimiter, Behavior behavior) {
        return new Splitter(MatchFinder.ofCodePoints(isDelimiter), behavior, false);
    }

    @Override
    public Words apply(Words words) {
        Words result = new Words(words.text());
        IntList boundaries = new IntList(16);
        for (int i = 0; i < words.size(); i++) {
            boundaries.truncate(0);
            boundaries.add(words.getStart(i));
            finder.findMatches(words.text(), words.getStart(i), words.getEnd(i), boundaries);
            boundaries.add(words.getEnd(i));
            addWords(boundaries, result);
        }
        return result;
    }

    /** The segments between the boundaries alternate: a possibly empty gap, a match, and so on. */
    private void addWords(IntList boundaries, Words result) {
        int wordStart = boundaries.get(0);
        boolean hasPrevious = false;
        boolean isPreviousDelimiter = false;
        for (int i = 0; i + 1 < boundaries.size(); i++) {
            int start = boundaries.get(i);
            int end = boundaries.get(i + 1);
            boolean isMatch = i % 2 == 1;
            if (!isMatch && start == end) {
                continue;
            }
            boolean isDelimiter = isMatch != isInverted;
            if (hasPrevious && !behavior.joins(isPreviousDelimiter, isDelimiter)) {
                result.add(wordStart, start);
                wordStart = start;
            }
            if (isDelimiter && behavior == Behavior.REMOVED) {
                wordStart = end;
            }
            hasPrevious = true;
            isPreviousDelimiter = isDelimiter;
        }
        result.add(wordStart, boundaries.get(boundaries.size() - 1));
    }
}
