package dev.tenon.text.internal.vocabulary;

import dev.tenon.support.Names;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.AlignedText;
import dev.tenon.text.internal.unicode.IntList;
import java.util.Arrays;
import org.jetbrains.annotations.Nullable;

/** Byte-pair encoding: starts from characters, and merges the adjacent pair of the lowest rank until none is left. */
final class BpeModel implements WordModel {
    private static final int REMOVED = -1;
    /** Characters below this have their ids in an array. It covers the alphabet of byte-level models. */
    private static final int DIRECT_CHARACTER_COUNT = 0x200;

    private final Vocabulary vocabulary;
    private final int[] characterIds = new int[DIRECT_CHARACTER_COUNT];
    private final LongIntMap ranksByPair = new LongIntMap();
    private final int[] mergedIdsByRank;
    private final String continuationPrefix;
    private final String wordSuffix;
    /** Null if unknown characters are dropped. */
    private final @Nullable UnknownToken unknown;

    private final boolean fusesUnknown;
    private final boolean hasByteFallback;
    private final boolean prefersWholeWords;

    BpeModel(Settings settings, ModelTables tables) {
        if (settings.getDouble("dropout", 0) != 0) {
            throw settings.createUnsupportedError("dropout", "it makes tokenization random; set it to null");
        }
        vocabulary = tables.vocabulary();
        continuationPrefix = settings.getString("continuing_subword_prefix", "");
        wordSuffix = settings.getString("end_of_word_suffix", "");
        unknown = settings.has("unk_token") ? UnknownToken.find(settings, vocabulary) : null;
        fusesUnknown = settings.getBoolean("fuse_unk", false);
        hasByteFallback = settings.getBoolean("byte_fallback", false);
        prefersWholeWords = settings.getBoolean("ignore_merges", false);
        Arrays.setAll(characterIds, codePoint -> vocabulary.findId(Character.toString(codePoint)));
        mergedIdsByRank = new int[tables.mergeParts().size() / 2];
        for (int rank = 0; rank < mergedIdsByRank.length; rank++) {
            String left = tables.mergeParts().get(2 * rank);
            String right = tables.mergeParts().get(2 * rank + 1);
            String merged = left + right.substring(Math.min(right.length(), continuationPrefix.length()));
            ranksByPair.put(LongIntMap.toKey(requireId(left, settings), requireId(right, settings)), rank);
            mergedIdsByRank[rank] = requireId(merged, settings);
        }
    }

    private int requireId(String token, Settings settings) {
        int id = vocabulary.findId(token);
        if (id == Vocabulary.ABSENT) {
            throw settings.createInvalidError("merges", "needs " + Names.quote(token) + ", which the vocabulary lacks");
        }
        return id;
    }

    @Override
    public void tokenize(AlignedText text, int from, int to, TokenList tokens) {
        int wordId = prefersWholeWords ? vocabulary.findId(text.substring(from, to)) : Vocabulary.ABSENT;
        if (wordId != Vocabulary.ABSENT) {
            tokens.add(wordId, text, from, to);
            return;
        }
        Symbols symbols = splitCharacters(text, from, to);
        merge(symbols);
        for (int i = 0; i < symbols.ids.size(); i++) {
            if (symbols.ids.get(i) != REMOVED) {
                tokens.add(symbols.ids.get(i), text, symbols.starts.get(i), symbols.ends.get(i));
            }
        }
    }

    private Symbols splitCharacters(AlignedText text, int from, int to) {
        Symbols symbols = new Symbols(to - from);
        boolean hasAffixes = !continuationPrefix.isEmpty() || !wordSuffix.isEmpty();
        boolean followsUnknown = false;
        for (int start = from; start < to; start = text.getNextIndex(start)) {
            int end = Math.min(to, text.getNextIndex(start));
            char first = text.charAt(start);
            int id = hasAffixes || first >= DIRECT_CHARACTER_COUNT
                    ? vocabulary.findId(addAffixes(text.substring(start, end), start == from, end == to))
                    : characterIds[first];
            int[] byteIds = id == Vocabulary.ABSENT && hasByteFallback
                    ? vocabulary.findByteIds(addAffixes(text.substring(start, end), start == from, end == to))
                    : null;
            if (id != Vocabulary.ABSENT) {
                symbols.add(id, start, end);
            } else if (byteIds != null) {
                for (int byteId : byteIds) {
                    symbols.add(byteId, start, end);
                }
            } else if (followsUnknown && fusesUnknown) {
                symbols.ends.set(symbols.ends.size() - 1, end);
            } else if (unknown != null) {
                symbols.add(unknown.requireId(), start, end);
            }
            followsUnknown = id == Vocabulary.ABSENT && byteIds == null && unknown != null;
        }
        return symbols;
    }

    private String addAffixes(String character, boolean isFirst, boolean isLast) {
        String prefixed = isFirst ? character : continuationPrefix.concat(character);
        return isLast ? prefixed.concat(wordSuffix) : prefixed;
    }

    /** The symbols form a doubly linked list. The heap holds a rank and a left index for each pair, some stale. */
    private void merge(Symbols symbols) {
        IntList ids = symbols.ids;
        int count = ids.size();
        int[] previous = new int[count];
        int[] next = new int[count];
        LongHeap candidates = new LongHeap(count);
        for (int i = 0; i < count; i++) {
            previous[i] = i - 1;
            next[i] = i + 1;
            offerPair(ids, i, i + 1, candidates);
        }
        while (!candidates.isEmpty()) {
            long candidate = candidates.removeMinimum();
            int mergedId = mergedIdsByRank[(int) (candidate >>> 32)];
            int left = (int) candidate;
            int right = next[left];
            int currentRank = ids.get(left) == REMOVED ? LongIntMap.ABSENT : findRank(ids, left, right);
            if (currentRank == LongIntMap.ABSENT || mergedIdsByRank[currentRank] != mergedId) {
                continue;
            }
            ids.set(left, mergedId);
            ids.set(right, REMOVED);
            symbols.ends.set(left, symbols.ends.get(right));
            next[left] = next[right];
            if (next[left] < count) {
                previous[next[left]] = left;
            }
            offerPair(ids, previous[left], left, candidates);
            offerPair(ids, left, next[left], candidates);
        }
    }

    private void offerPair(IntList ids, int left, int right, LongHeap candidates) {
        int rank = findRank(ids, left, right);
        if (rank != LongIntMap.ABSENT) {
            candidates.add(LongIntMap.toKey(rank, left));
        }
    }

    private int findRank(IntList ids, int left, int right) {
        return left < 0 || right >= ids.size()
                ? LongIntMap.ABSENT
                : ranksByPair.get(LongIntMap.toKey(ids.get(left), ids.get(right)));
    }

    /** The parts of a word, with their ranges in the normalized text. */
    private record Symbols(IntList ids, IntList starts, IntList ends) {
        Symbols(int capacity) {
            this(new IntList(capacity), new IntList(capacity), new IntList(capacity));
        }

        void add(int id, int start, int end) {
            ids.add(id);
            starts.add(start);
            ends.add(end);
        }
    }
}
