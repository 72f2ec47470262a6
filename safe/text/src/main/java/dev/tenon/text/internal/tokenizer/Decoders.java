package dev.tenon.text.internal.tokenizer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.AlignedText;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Creates the decoders, which turn tokens into the parts of a text. Each is thread-safe. */
final class Decoders {
    private static final Pattern BYTE_TOKEN = Pattern.compile("<0x\\p{XDigit}{2}>");
    /** WordPiece removes the space in these, in this order. */
    private static final List<String> SPACED_PUNCTUATION =
            List.of(" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're");

    private Decoders() {}

    static UnaryOperator<List<String>> create(Settings settings) {
        if (settings.keys().isEmpty()) {
            return tokens -> List.of(String.join(" ", tokens));
        }
        return switch (settings.getString("type")) {
            case "Sequence" ->
                chain(settings.getSections("decoders").stream()
                        .map(Decoders::create)
                        .toList());
            case "ByteLevel" -> Decoders::decodeByteLevel;
            case "ByteFallback" -> Decoders::decodeByteFallback;
            case "Fuse" -> tokens -> List.of(String.join("", tokens));
            case "WordPiece" ->
                createWordPiece(settings.getString("prefix", "##"), settings.getBoolean("cleanup", true));
            case "Strip" ->
                createStrip(settings.getCodePoint("content"), settings.getInt("start"), settings.getInt("stop"));
            case "Metaspace" -> {
                Metaspace metaspace = Metaspace.read(settings);
                yield mapTokens((token, isFirst, _) -> metaspace.decode(token, isFirst));
            }
            case "BPEDecoder" -> {
                String suffix = settings.getString("suffix", "</w>");
                yield mapTokens((token, _, isLast) -> token.replace(suffix, isLast ? "" : " "));
            }
            case "Replace" -> {
                UnaryOperator<AlignedText> replace = Normalizers.createReplace(settings);
                yield mapTokens((token, _, _) -> token.isEmpty()
                        ? token
                        : replace.apply(AlignedText.of(token)).toString());
            }
            default -> throw settings.createUnsupportedError("type", "see docs/text.md for the supported decoders");
        };
    }

    private interface TokenMapping {
        String map(String token, boolean isFirst, boolean isLast);
    }

    private static UnaryOperator<List<String>> mapTokens(TokenMapping mapping) {
        return tokens -> IntStream.range(0, tokens.size())
                .mapToObj(index -> mapping.map(tokens.get(index), index == 0, index == tokens.size() - 1))
                .toList();
    }

    private static UnaryOperator<List<String>> chain(List<UnaryOperator<List<String>>> steps) {
        return tokens -> {
            List<String> result = tokens;
            for (UnaryOperator<List<String>> step : steps) {
                result = step.apply(result);
            }
            return result;
        };
    }

    private static UnaryOperator<List<String>> createWordPiece(String prefix, boolean cleansUp) {
        return mapTokens((token, isFirst, _) -> {
            String part = token;
            if (!isFirst) {
                part = token.startsWith(prefix) ? token.substring(prefix.length()) : " " + token;
            }
            if (cleansUp) {
                for (String spaced : SPACED_PUNCTUATION) {
                    part = part.replace(spaced, spaced.strip());
                }
                part = part.replace(" do not", " don't");
            }
            return part;
        });
    }

    private static UnaryOperator<List<String>> createStrip(int codePoint, int maxStartCount, int maxEndCount) {
        String content = Character.toString(codePoint);
        return mapTokens((token, _, _) -> {
            int from = 0;
            int to = token.length();
            for (int i = 0; i < maxStartCount && token.startsWith(content, from); i++) {
                from += content.length();
            }
            for (int i = 0;
                    i < maxEndCount
                            && to - content.length() >= from
                            && token.startsWith(content, to - content.length());
                    i++) {
                to -= content.length();
            }
            return token.substring(from, to);
        });
    }

    private static List<String> decodeByteLevel(List<String> tokens) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        tokens.forEach(token -> bytes.writeBytes(ByteAlphabet.decode(token)));
        return List.of(bytes.toString(UTF_8));
    }

    private static List<String> decodeByteFallback(List<String> tokens) {
        List<String> parts = new ArrayList<>();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (String token : tokens) {
            if (BYTE_TOKEN.matcher(token).matches()) {
                bytes.write(HexFormat.fromHexDigits(token, 3, 5));
            } else {
                flushBytes(bytes, parts);
                parts.add(token);
            }
        }
        flushBytes(bytes, parts);
        return parts;
    }

    /** A run of bytes that is not valid UTF-8 as a whole gives one U+FFFD for each byte. */
    private static void flushBytes(ByteArrayOutputStream bytes, List<String> parts) {
        if (bytes.size() == 0) {
            return;
        }
        try {
            parts.add(UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes.toByteArray()))
                    .toString());
        } catch (CharacterCodingException e) {
            parts.addAll(Collections.nCopies(bytes.size(), Character.toString(0xFFFD)));
        }
        bytes.reset();
    }
}
