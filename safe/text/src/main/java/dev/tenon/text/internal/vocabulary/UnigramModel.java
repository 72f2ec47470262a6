package dev.tenon.text.internal.vocabulary;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.AlignedText;
import dev.tenon.text.internal.unicode.IntList;
import java.util.Arrays;

/** Finds the most probable sequence of tokens with the Viterbi algorithm. */
final class UnigramModel implements WordModel {
    /** SentencePiece scores an unknown character this much below its least probable token. */
    private static final double UNKNOWN_PENALTY = 10;

    private final Vocabulary vocabulary;
    private final Trie trie;
    private final double[] scores;
    private final double unknownScore;
    private final UnknownToken unknown;
    private final boolean hasByteFallback;

    UnigramModel(Settings settings, ModelTables tables) {
        vocabulary = tables.vocabulary();
        scores = tables.scores().stream().mapToDouble(Double::doubleValue).toArray();
        if (scores.length != vocabulary.size()) {
            throw settings.createInvalidError("vocab", "must be an array of tokens with their scores");
        }
        unknown = new UnknownToken(settings, "unk_id", settings.getInt("unk_id", Vocabulary.ABSENT));
        if (unknown.id() >= scores.length) {
            throw settings.createInvalidError(
                    "unk_id", "is " + unknown.id() + ", but the vocabulary has " + scores.length + " tokens");
        }
        trie = vocabulary.createTrie("");
        unknownScore = Arrays.stream(scores).min().orElse(0) - UNKNOWN_PENALTY;
        hasByteFallback = settings.getBoolean("byte_fallback", false);
    }

    @Override
    public void tokenize(AlignedText text, int from, int to, TokenList tokens) {
        Lattice lattice = search(text, from, to);
        IntList reversedEnds = new IntList(8);
        int end = to - from;
        while (end > 0) {
            reversedEnds.add(end);
            boolean isUnknown = lattice.ids[end] == unknown.id();
            do {
                end -= lattice.lengths[end];
            } while (isUnknown && end > 0 && lattice.ids[end] == unknown.id());
        }
        int start = from;
        for (int i = reversedEnds.size() - 1; i >= 0; i--) {
            int id = lattice.ids[reversedEnds.get(i)];
            int tokenEnd = from + reversedEnds.get(i);
            if (id == unknown.id()) {
                addUnknownRun(text, start, tokenEnd, tokens);
            } else {
                tokens.add(id, text, start, tokenEnd);
            }
            start = tokenEnd;
        }
    }

    private Lattice search(AlignedText text, int from, int to) {
        Lattice lattice = new Lattice(to - from);
        for (int start = from; start < to; start = text.getNextIndex(start)) {
            int characterEnd = Math.min(to, text.getNextIndex(start));
            boolean isCharacterKnown = false;
            int node = trie.findChild(Trie.ROOT, text.charAt(start));
            for (int end = start + 1; node != Trie.ABSENT; end++) {
                int id = trie.getValue(node);
                if (id != Trie.ABSENT) {
                    lattice.offer(start - from, end - from, id, scores[id]);
                    isCharacterKnown |= end == characterEnd;
                }
                node = end < to ? trie.findChild(node, text.charAt(end)) : Trie.ABSENT;
            }
            if (!isCharacterKnown) {
                lattice.offer(start - from, characterEnd - from, unknown.id(), unknownScore);
            }
        }
        return lattice;
    }

    private void addUnknownRun(AlignedText text, int from, int to, TokenList tokens) {
        String run = text.substring(from, to);
        int id = vocabulary.findId(run);
        int[] byteIds = id == Vocabulary.ABSENT && hasByteFallback ? vocabulary.findByteIds(run) : null;
        if (byteIds == null) {
            tokens.add(id == Vocabulary.ABSENT ? unknown.requireId() : id, text, from, to);
            return;
        }
        for (int byteId : byteIds) {
            tokens.add(byteId, text, from, to);
        }
    }

    /** For each index of a word, the score and the last token of the best path that ends there. */
    private static final class Lattice {
        final double[] pathScores;
        final int[] ids;
        final int[] lengths;

        Lattice(int wordLength) {
            pathScores = new double[wordLength + 1];
            ids = new int[wordLength + 1];
            lengths = new int[wordLength + 1];
        }

        void offer(int start, int end, int id, double score) {
            double pathScore = pathScores[start] + score;
            if (lengths[end] == 0 || pathScore > pathScores[end]) {
                pathScores[end] = pathScore;
                ids[end] = id;
                lengths[end] = end - start;
            }
        }
    }
}
