package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.files.Staging;
import dev.tenon.io.IncrementalFiles;
import dev.tenon.support.Names;
import dev.tenon.support.Text;
import dev.tenon.text.Embeddings;
import dev.tenon.text.TextEmbedder;
import dev.tenon.text.TokenCount;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "embed", description = "Embeds each line of a text file, and writes the vectors as JSON Lines or .npy.")
final class Embed implements Callable<Integer> {
    /** Lines for one call. It bounds the memory, and sets how often the progress bar moves. */
    private static final int CHUNK_LINE_COUNT = 128;

    private static final Gson GSON = new GsonBuilder()
            .disableHtmlEscaping()
            .serializeSpecialFloatingPointValues()
            .create();

    private final Terminal terminal;

    @Parameters(
            index = "0",
            paramLabel = "DIRECTORY",
            description = "A Hugging Face or sentence-transformers directory.")
    Path directory;

    @Option(
            names = {"-i", "--input"},
            paramLabel = "FILE",
            description = "One text on each line (default: stdin).")
    String input = "-";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "An .npy or .jsonl file (default: stdout).")
    @Nullable
    Path output;

    @Option(names = "--encoding", paramLabel = "NAME", description = "The input's encoding (default: UTF-8).")
    Charset encoding = UTF_8;

    @Option(names = "--prompt-name", paramLabel = "NAME", description = "One of the model's prompts, such as query.")
    @Nullable
    String promptName;

    @Option(names = "--prompt", paramLabel = "TEXT", description = "Text to put before each line.")
    @Nullable
    String prompt;

    @Mixin
    RuntimeOptions runtime = new RuntimeOptions();

    private long embeddedCount;
    private long truncatedCount;

    private record Chunk(long firstLine, List<String> texts, Embeddings embeddings) {
        Stream<String> toJsonLines() {
            return IntStream.range(0, texts.size()).mapToObj(index -> {
                TokenCount count = embeddings.tokenCounts().get(index);
                JsonObject row = new JsonObject();
                row.addProperty("line", firstLine + index);
                row.addProperty("text", texts.get(index));
                row.addProperty("tokens", count.count());
                row.addProperty("truncated", count.isTruncated());
                row.add("embedding", GSON.toJsonTree(embeddings.getVector(index)));
                return Text.printable(GSON.toJson(row));
            });
        }
    }

    Embed(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        boolean writesNpy = hasExtension(".npy");
        if (output != null && !writesNpy && !hasExtension(".jsonl") && !hasExtension(".ndjson")) {
            throw new IllegalArgumentException("--output must end in .npy or .jsonl, but is " + output);
        }
        try (TextEmbedder embedder = TextEmbedder.load(directory, runtime.toLoadOptions());
                Staging staging = new Staging()) {
            Function<List<String>, Embeddings> embed = selectPrompt(embedder);
            LineFile lines = LineFile.scan(stageInput(staging), encoding, input.equals("-") ? "stdin" : input);
            try (BufferedReader reader = lines.open();
                    InterruptOnExit _ = new InterruptOnExit()) {
                Stream<Chunk> chunks = reader.lines()
                        .limit(lines.lineCount())
                        .gather(Gatherers.windowFixed(CHUNK_LINE_COUNT))
                        .map(texts -> embedChunk(texts, embed, lines.lineCount()));
                write(chunks, writesNpy, new long[] {lines.lineCount(), embedder.dimension()});
            } finally {
                terminal.clearProgress();
            }
            reportCount(truncatedCount, "truncated to " + embedder.maxLength() + " tokens");
            reportCount(lines.blankCount(), "blank, and embedded too, so that each row has its line's number");
            reportCount(lines.trailingBlankCount(), "blank at the end of the input, and left out");
        } catch (IOException e) {
            throw TenonException.of(e);
        } catch (UncheckedIOException e) {
            throw TenonException.of(requireNonNull(e.getCause()));
        }
        return Main.OK;
    }

    private boolean hasExtension(String extension) {
        return output != null && output.toString().toLowerCase(Locale.ROOT).endsWith(extension);
    }

    private Function<List<String>, Embeddings> selectPrompt(TextEmbedder embedder) {
        if (prompt != null && promptName != null) {
            throw new IllegalArgumentException("give either --prompt or --prompt-name, not both");
        }
        if (promptName != null && !embedder.prompts().containsKey(promptName)) {
            throw new IllegalArgumentException("the model has "
                    + Names.unknown("prompt", promptName, embedder.prompts().keySet()));
        }
        String selected = promptName != null ? embedder.prompts().get(promptName) : prompt;
        return selected == null
                ? embedder::embedWithTokenCounts
                : texts -> embedder.embedWithTokenCounts(texts, selected);
    }

    /** The input is read twice, so a pipe is copied to a temporary file. */
    private Path stageInput(Staging staging) throws IOException {
        if (input.equals("-")) {
            return staging.copy(terminal.stdin());
        }
        Path file = Path.of(input);
        if (!Files.exists(file) || Files.isDirectory(file)) {
            throw new IllegalArgumentException("--input must be a text file, but " + input
                    + (Files.exists(file) ? " is a directory" : " doesn't exist"));
        }
        if (output != null && Files.exists(output) && Files.isSameFile(file, output)) {
            throw new IllegalArgumentException("--output would overwrite the input " + input);
        }
        return staging.local(file);
    }

    private Chunk embedChunk(List<String> texts, Function<List<String>, Embeddings> embed, long lineCount) {
        terminal.progress("Embedding", (double) embeddedCount / lineCount);
        Chunk chunk;
        try {
            chunk = new Chunk(embeddedCount + 1, texts, embed.apply(texts));
        } catch (IllegalArgumentException e) {
            throw TenonException.addContext("In the lines from " + (embeddedCount + 1), e);
        }
        embeddedCount += texts.size();
        truncatedCount += chunk.embeddings().tokenCounts().stream()
                .filter(TokenCount::isTruncated)
                .count();
        return chunk;
    }

    private void write(Stream<Chunk> chunks, boolean writesNpy, long[] shape) {
        if (output == null) {
            // A reader such as head may close the pipe early.
            chunks.takeWhile(_ -> !terminal.stdout().checkError()).forEachOrdered(chunk -> {
                terminal.clearProgress();
                chunk.toJsonLines().forEachOrdered(terminal::line);
            });
        } else if (writesNpy) {
            IncrementalFiles.writeNpy(
                    output,
                    DType.FLOAT32,
                    shape,
                    chunks.map(chunk -> chunk.embeddings().vectors()).iterator());
        } else {
            IncrementalFiles.writeLines(
                    output, chunks.flatMap(Chunk::toJsonLines).iterator());
        }
    }

    private void reportCount(long count, String description) {
        if (count > 0) {
            terminal.note("tenon: " + count + (count == 1 ? " line was " : " lines were ") + description);
        }
    }
}
