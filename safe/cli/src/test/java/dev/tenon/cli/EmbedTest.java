package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.Gson;
import dev.tenon.Tensor;
import dev.tenon.io.Npy;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbedTest {
    /** Its tokenizer is byte-level, so a stray byte order mark or carriage return would change a vector. */
    private static final Path MODEL =
            Path.of(System.getProperty("tenon.root"), "safe/text/src/test/fixtures/models/v4_qwen3_last_token");

    @TempDir
    Path directory;

    private final StringWriter stdout = new StringWriter();
    private final StringWriter stderr = new StringWriter();
    private final Expected expected =
            new Gson().fromJson(Files.readString(MODEL.resolve("expected.json")), Expected.class);
    private final List<String> lines =
            expected.texts().stream().map(text -> text.replace("\n", "")).toList();

    /** The results of sentence-transformers. */
    private record Expected(List<String> texts, float[][] embeddings, float[][] documents) {}

    private record Row(int line, String text, boolean truncated, float[] embedding) {}

    EmbedTest() throws IOException {}

    private int runEmbed(byte[] stdin, boolean isInteractive, Object... options) {
        Terminal terminal = new Terminal(
                new ByteArrayInputStream(stdin), new PrintWriter(stdout), new PrintWriter(stderr), isInteractive);
        return Main.run(
                terminal,
                Stream.concat(Stream.of("embed", MODEL), Stream.of(options))
                        .map(Object::toString)
                        .toArray(String[]::new));
    }

    private void assertRows(String jsonLines, float[][] vectors) {
        List<Row> rows = jsonLines
                .lines()
                .map(line -> new Gson().fromJson(line, Row.class))
                .toList();
        assertThat(rows).extracting(Row::text).isEqualTo(lines);
        for (int i = 0; i < rows.size(); i++) {
            assertThat(rows.get(i).line()).isEqualTo(i + 1);
            assertThat(rows.get(i).embedding()).containsExactly(vectors[i], within(1e-4f));
        }
    }

    @Test
    void printsJsonLinesForStdinAsWindowsSavesIt() {
        assertThat(runEmbed(((char) 0xFEFF + String.join("\r\n", lines)).getBytes(UTF_8), false))
                .isZero();
        assertRows(stdout.toString(), expected.embeddings());
    }

    @Test
    void writesJsonLinesWithANamedPromptAndAnotherEncoding() throws IOException {
        Path output = directory.resolve("vectors.jsonl");
        Path input = Files.write(directory.resolve("texts.txt"), lines, UTF_16);
        assertThat(runEmbed(
                        new byte[0],
                        false,
                        "-i",
                        input,
                        "-o",
                        output,
                        "--prompt-name",
                        "document",
                        "--encoding",
                        "UTF-16"))
                .isZero();
        assertRows(Files.readString(output), expected.documents());
    }

    @Test
    void writesNpyInChunksWithAProgressBar() {
        Path output = directory.resolve("vectors.npy");
        String text = (lines.getFirst() + "\n").repeat(299) + "\n" + "x ".repeat(400) + "\n\n \n";
        assertThat(runEmbed(text.getBytes(UTF_8), true, "-o", output)).isZero();
        Tensor vectors = Npy.read(output);
        assertThat(vectors.shape()).containsExactly(301, 16);
        assertThat(vectors.slice(298, 299).toFloatArray()).containsExactly(expected.embeddings()[0], within(1e-4f));
        assertThat(stderr.toString())
                .contains(
                        "Embedding",
                        " 42%",
                        "1 line was truncated to 300 tokens",
                        "1 line was blank, and embedded",
                        "2 lines were blank at the end");
        assertThat(stdout.toString()).isEmpty();
    }

    @Test
    void writesAnEmptyArrayForNoLines() {
        assertThat(runEmbed(new byte[0], false, "-o", directory.resolve("vectors.npy")))
                .isZero();
        assertThat(Npy.read(directory.resolve("vectors.npy")).shape()).containsExactly(0, 16);
    }

    @Test
    void refusesAnotherEncodingAndKeepsTheOutput() throws IOException {
        Path output = Files.writeString(directory.resolve("vectors.npy"), "previous");
        for (byte[] stdin : List.of("text".getBytes(UTF_16LE), new byte[] {'c', 'a', 'f', (byte) 0xE9, '\n'})) {
            assertThat(runEmbed(stdin, false, "-o", output)).isEqualTo(Main.BAD_ARGUMENT);
        }
        assertThat(stderr.toString().lines()).hasSize(2).allMatch(line -> line.contains("stdin is not UTF-8 text"));
        assertThat(output).hasContent("previous");
    }

    @Test
    void escapesTerminalCodesInAText() {
        assertThat(runEmbed(("a" + (char) 0x1B + "[2J" + (char) 0x9B).getBytes(UTF_8), false))
                .isZero();
        assertThat(stdout.toString()).contains("\"a\\u001b[2J\\u009b\"");
    }

    @Test
    void namesAnUnknownPromptAndOutputFormat() {
        assertThat(runEmbed(new byte[0], false, "--prompt-name", "querry")).isEqualTo(Main.BAD_ARGUMENT);
        assertThat(runEmbed(new byte[0], false, "-o", "vectors.csv")).isEqualTo(Main.BAD_ARGUMENT);
        assertThat(stderr.toString()).contains("did you mean 'query'", "must end in .npy or .jsonl");
    }
}
