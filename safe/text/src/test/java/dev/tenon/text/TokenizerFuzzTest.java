package dev.tenon.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tenon.TenonException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded mutations of valid files, each of which must work or be refused with a documented exception. {@code
 * -Dtenon.fuzzRounds} sets the number for each file.
 */
class TokenizerFuzzTest {
    private static final int ROUND_COUNT = Integer.getInteger("tenon.fuzzRounds", 120);
    private static final List<String> TEXTS =
            List.of("", " ", "The café <mask> ab<right> 👍🏽\n世界 ﬁ 12", "x".repeat(300));
    private static final List<JsonElement> REPLACEMENTS =
            JsonParser.parseString("""
            [null, true, false, 0, 1, -1, 2147483647, 1e99, 0.5, "", " ", "a", "(", "a*", "\\ud83d", "\\u001b", "AAAA",
             "BAAAAP////8=", [], [[]], [1], ["a", "b"], {}, {"type": "Sequence"}, {"Regex": ""}, {"String": ""}]
            """).getAsJsonArray().asList();

    @TempDir
    Path directory;

    static List<String> listTokenizers() throws IOException {
        return TokenizerAgreementTest.listTokenizers();
    }

    @ParameterizedTest
    @MethodSource("listTokenizers")
    void aMutatedFileWorksOrIsRefused(String name) throws IOException {
        JsonElement original = JsonParser.parseString(Files.readString(Fixtures.getTokenizer(name)));
        int refusedCount = 0;
        for (int seed = 0; seed < ROUND_COUNT; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            JsonElement root = original.deepCopy();
            for (int i = random.nextInt(3); i >= 0; i--) {
                mutate(root, random);
            }
            // Escapes keep an unpaired surrogate through the encoding.
            byte[] bytes = root.toString()
                    .replace(String.valueOf((char) 0xD83D) + '"', "\\ud83d\"")
                    .getBytes(UTF_8);
            if (seed % 8 == 0) {
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            }
            Path file = Files.write(
                    directory.resolve("tokenizer.json"),
                    seed % 32 == 1 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes);
            try {
                useTokenizer(file);
            } catch (TenonException | IllegalArgumentException e) {
                assertThat(e)
                        .as("seed %d", seed)
                        .isExactlyInstanceOf(
                                e instanceof TenonException ? TenonException.class : IllegalArgumentException.class);
                assertThat(e.getMessage()).doesNotContain(Character.toString(0x1B));
                refusedCount++;
            } catch (RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        assertThat(refusedCount).isStrictlyBetween(0, ROUND_COUNT);
    }

    private static void useTokenizer(Path file) {
        Tokenizer tokenizer = Tokenizer.load(file);
        for (String text : TEXTS) {
            Encoding encoding = tokenizer.encode(text, text);
            assertThat(encoding.tokens()).hasSize(encoding.size());
            assertThat(Arrays.stream(encoding.endOffsets()).max().orElse(0)).isLessThanOrEqualTo(text.length());
            assertThat(tokenizer.decode(tokenizer.encode(text).ids(), false)).isNotNull();
        }
    }

    /** Descends to a random element, and replaces it. */
    private static void mutate(JsonElement parent, SplittableRandom random) {
        JsonElement replacement =
                REPLACEMENTS.get(random.nextInt(REPLACEMENTS.size())).deepCopy();
        if (parent instanceof JsonObject object && !object.isEmpty()) {
            String key = List.copyOf(object.keySet()).get(random.nextInt(object.size()));
            object.add(key, descendOrReplace(object.get(key), replacement, random));
        } else if (parent instanceof JsonArray array && !array.isEmpty()) {
            int index = random.nextInt(array.size());
            array.set(index, descendOrReplace(array.get(index), replacement, random));
        }
    }

    private static JsonElement descendOrReplace(JsonElement child, JsonElement replacement, SplittableRandom random) {
        if (child.isJsonPrimitive() || child.isJsonNull() || random.nextInt(10) == 0) {
            return replacement;
        }
        mutate(child, random);
        return child;
    }
}
