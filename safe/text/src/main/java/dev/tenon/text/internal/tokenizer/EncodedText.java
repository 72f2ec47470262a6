package dev.tenon.text.internal.tokenizer;

/** The tokens of a text or a pair, as parallel arrays. A special token has the range from 0 to 0. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record EncodedText(int[] ids, int[] typeIds, int[] starts, int[] ends, boolean isTruncated) {
    public int size() {
        return ids.length;
    }
}
