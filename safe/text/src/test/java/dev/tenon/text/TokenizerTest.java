package dev.tenon.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.tenon.TenonException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TokenizerTest {
    @TempDir
    Path directory;

    static List<String> listTokenizers() throws IOException {
        return TokenizerAgreementTest.listTokenizers();
    }

    private Path writeVariant(String name, String key, String json) throws IOException {
        Path file = Files.copy(Fixtures.getTokenizer(name), directory.resolve("tokenizer.json"));
        Fixtures.setKey(file, key, json);
        return file;
    }

    @Test
    void offsetsIndexTheJavaString() {
        String text = "👍🏽 Naïve CAFÉ";
        Encoding encoding = Tokenizer.load(Fixtures.getTokenizer("wordpiece_uncased"))
                .withSpecialTokens(false)
                .encode(text);
        int last = encoding.size() - 1;
        assertThat(encoding.tokens().get(last)).isEqualTo("cafe");
        assertThat(text.substring(encoding.startOffsets()[last], encoding.endOffsets()[last]))
                .isEqualTo("CAFÉ");
    }

    @Test
    void truncatesAsTheFileSaysUnlessOverridden() {
        Tokenizer tokenizer = Tokenizer.load(Fixtures.getTokenizer("wordpiece_uncased"));
        String text = "a ".repeat(100);
        assertThat(tokenizer.encode(text)).returns(15, Encoding::size).returns(true, Encoding::isTruncated);
        assertThat(tokenizer.withMaxLength(40).encode(text).size()).isEqualTo(40);
        assertThat(tokenizer.withoutTruncation().encode(text))
                .returns(102, Encoding::size)
                .returns(false, Encoding::isTruncated);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tokenizer.withMaxLength(2).encode("a", "b"))
                .withMessageContaining("adds 3 special tokens");
    }

    @Test
    void readsAnUnpairedSurrogateAsTheReplacementCharacter() {
        Tokenizer tokenizer = Tokenizer.load(Fixtures.getTokenizer("byte_level_qwen"));
        String text = "a" + (char) 0xD83D + "b" + (char) 0xDC4D;
        assertThat(tokenizer.decode(tokenizer.encode(text).ids())).isEqualTo("a%cb%c", 0xFFFD, 0xFFFD);
    }

    @Test
    void readsTheFormatOfOlderFiles() throws IOException {
        JsonObject root = JsonParser.parseString(Files.readString(Fixtures.getTokenizer("byte_level_roberta")))
                .getAsJsonObject();
        JsonObject model = root.getAsJsonObject("model");
        model.remove("type");
        model.getAsJsonArray("merges")
                .asList()
                .replaceAll(
                        pair -> new JsonPrimitive(pair.getAsJsonArray().get(0).getAsString() + " "
                                + pair.getAsJsonArray().get(1).getAsString()));
        Tokenizer older =
                Tokenizer.load(Files.writeString(directory.resolve("older.json"), (char) 0xFEFF + root.toString()));
        assertThat(older.encode("the quick brown fox").ids())
                .isEqualTo(Tokenizer.load(Fixtures.getTokenizer("byte_level_roberta"))
                        .encode("the quick brown fox")
                        .ids());
    }

    /** A quadratic algorithm would take hours. */
    @ParameterizedTest
    @MethodSource("listTokenizers")
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void encodesLongRunsWithoutSpaces(String name) {
        Tokenizer tokenizer = Tokenizer.load(Fixtures.getTokenizer(name)).withoutTruncation();
        String marks = "" + (char) 0x301 + (char) 0x323;
        String text = "the".repeat(100_000) + marks.repeat(100_000) + " ".repeat(200_000) + "!".repeat(100_000) + "a";
        assertThat(Arrays.stream(tokenizer.encode(text).endOffsets()).max()).hasValue(text.length());
    }

    @Test
    void refusesATextPastTheLimitAndAnUnknownId() {
        Tokenizer tokenizer = Tokenizer.load(Fixtures.getTokenizer("word_level"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tokenizer.encode("a".repeat(10_000_001)))
                .withMessageContaining("the limit is 10000000");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tokenizer.decode(new int[] {-1}))
                .withMessageContaining("ids contains -1");
    }

    @Test
    void abortsARegularExpressionThatBacktracks() throws IOException {
        Tokenizer tokenizer = Tokenizer.load(writeVariant("word_level", "pre_tokenizer", """
                {"type": "Split", "pattern": {"Regex": "a*a*a*b"}}"""));
        assertThatThrownBy(() -> tokenizer.encode("a".repeat(1000)))
                .isInstanceOf(TenonException.class)
                .hasMessageContaining("backtracking limit");
    }

    @Test
    void namesAnUnsupportedComponent() throws IOException {
        Path file = writeVariant("word_level", "pre_tokenizer", "{\"type\": \"UnicodeScripts\"}");
        assertThatThrownBy(() -> Tokenizer.load(file))
                .isInstanceOf(TenonException.class)
                .hasMessageContaining(
                        "tokenizer.json: 'pre_tokenizer.type' is \"UnicodeScripts\", which is not supported");
    }
}
