package dev.tenon.text.internal.tokenizer;

import dev.tenon.text.internal.json.Settings;
import java.util.Arrays;

/**
 * Limits the number of tokens.
 *
 * @param maxLength includes the special tokens
 * @param keepsEnd whether tokens are removed from the start of a text
 */
public record Truncation(int maxLength, Strategy strategy, boolean keepsEnd) {
    /** Which text of a pair loses tokens. */
    public enum Strategy {
        LONGEST_FIRST,
        ONLY_FIRST,
        ONLY_SECOND
    }

    static Truncation read(Settings settings) {
        Strategy strategy = switch (settings.getString("strategy", "LongestFirst")) {
            case "LongestFirst" -> Strategy.LONGEST_FIRST;
            case "OnlyFirst" -> Strategy.ONLY_FIRST;
            case "OnlySecond" -> Strategy.ONLY_SECOND;
            default -> throw settings.createInvalidError("strategy", "must be LongestFirst, OnlyFirst or OnlySecond");
        };
        boolean keepsEnd = settings.getString("direction", "Right").equalsIgnoreCase("left");
        return new Truncation(settings.getInt("max_length", Integer.MAX_VALUE), strategy, keepsEnd);
    }

    /** The same direction with another limit, at which the longer text of a pair loses tokens first. */
    public Truncation withMaxLength(int newMaxLength) {
        return new Truncation(newMaxLength, Strategy.LONGEST_FIRST, keepsEnd);
    }

    /** The number of tokens to keep of each text, given the number that each has. */
    int[] computeLengths(int[] lengths, int specialTokenCount) {
        int limit = maxLength - specialTokenCount;
        if (limit < 0) {
            throw new IllegalArgumentException(
                    "maxLength is " + maxLength + ", but the tokenizer adds " + specialTokenCount + " special tokens");
        }
        int excess = Arrays.stream(lengths).sum() - limit;
        int[] kept = lengths.clone();
        if (excess <= 0) {
            return kept;
        }
        if (limit == 0) {
            return new int[lengths.length];
        }
        if (strategy == Strategy.LONGEST_FIRST && lengths.length == 2) {
            int shorter = lengths[0] > lengths[1] ? 1 : 0;
            kept[shorter] = Math.min(lengths[shorter], limit / 2);
            kept[1 - shorter] = limit - kept[shorter];
            return kept;
        }
        int textIndex = strategy == Strategy.ONLY_SECOND ? 1 : 0;
        if (textIndex == lengths.length || lengths[textIndex] <= excess) {
            throw new IllegalArgumentException("The input exceeds maxLength " + maxLength + " by " + excess
                    + " tokens, which the truncation strategy " + strategy + " can't remove");
        }
        kept[textIndex] -= excess;
        return kept;
    }
}
