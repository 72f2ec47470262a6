package dev.tenon.text.internal.vocabulary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jetbrains.annotations.Nullable;

/** The tokens of a model and their ids. Concurrent reads are safe. */
public final class Vocabulary {
    public static final int ABSENT = -1;

    private final Map<String, Integer> idsByToken = new HashMap<>();
    private final Map<Integer, String> tokensById = new HashMap<>();

    public void put(String token, int id) {
        Integer boxedId = id;
        idsByToken.put(token, boxedId);
        tokensById.put(boxedId, token);
    }

    /** The token's id, or {@link #ABSENT}. */
    public int findId(String token) {
        return idsByToken.getOrDefault(token, ABSENT);
    }

    public @Nullable String findToken(int id) {
        return tokensById.get(id);
    }

    /** The number of distinct ids. */
    public int size() {
        return tokensById.size();
    }

    /** The tokens that start with {@code prefix}, without it. */
    Trie createTrie(String prefix) {
        Trie trie = new Trie();
        idsByToken.forEach((token, id) -> {
            if (token.startsWith(prefix)) {
                trie.put(token.substring(prefix.length()), id);
            }
        });
        return trie;
    }

    /** The ids of the tokens such as {@code <0x0A>} that spell the UTF-8 bytes of a string; null if one is missing. */
    int @Nullable [] findByteIds(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        int[] ids = new int[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            ids[i] = findId("<0x" + HexFormat.of().withUpperCase().toHexDigits(bytes[i]) + ">");
            if (ids[i] == ABSENT) {
                return null;
            }
        }
        return ids;
    }
}
