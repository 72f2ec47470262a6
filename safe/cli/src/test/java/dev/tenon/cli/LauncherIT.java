package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged directory, moved elsewhere and started through a link. */
class LauncherIT {
    @TempDir
    Path directory;

    @BeforeEach
    void install() throws IOException {
        Path built = Corpus.projectRoot().resolve("safe/cli/target/tenon");
        Path bin = Files.createDirectories(directory.resolve("my tools/bin"));
        Files.createSymbolicLink(bin.resolveSibling("lib"), built.resolve("lib"));
        Files.createSymbolicLink(
                directory.resolve("tenon"), Files.copy(built.resolve("bin/tenon"), bin.resolve("tenon")));
    }

    @Test
    void printsUtf8JsonAndNothingElseInTheCLocale() throws Exception {
        Path strings = Corpus.path("tensorflow/strings");
        Process process = start(Map.of("LC_ALL", "C"), "run", strings + "/model", "-i", strings + "/inputs");
        String stdout = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).isZero();
        assertThat(directory.resolve("stderr")).isEmptyFile();
        assertThat(stdout).contains("😀");
        assertThat(JsonParser.parseString(stdout).getAsJsonObject().keySet())
                .isEqualTo(Corpus.tensorflow("strings").firstCall().expected().keySet());
    }

    @Test
    void doctorSaysWhatToFix() throws Exception {
        Path notADirectory = Files.createFile(directory.resolve("file"));
        Process process = start(Map.of("TENON_CACHE_DIR", notADirectory.toString()), "doctor");
        assertThat(process.getInputStream()).asString(UTF_8).contains("does not start", "To fix", "TENON_CACHE_DIR");
        assertThat(process.waitFor()).isEqualTo(1);
    }

    private Process start(Map<String, String> environment, String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(directory.resolve("tenon").toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectError(directory.resolve("stderr").toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        builder.environment().putAll(environment);
        return builder.start();
    }
}
