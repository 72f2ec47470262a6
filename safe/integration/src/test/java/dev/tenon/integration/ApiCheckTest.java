package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The check that {@code mvn verify} runs on each published module. */
class ApiCheckTest {
    @TempDir
    Path directory;

    @Test
    void failsOnBreakingChangesUntilTheyAreListed() throws IOException {
        Path released = compile("released", "void kept(); int changed(); void removed();");
        Files.writeString(
                directory.resolve("released.txt"),
                runCheck(released).assertSuccess().stdout());
        Path current = compile("current", "void kept(); long changed(); void required(); default void optional() {}");

        ChildJvm.Exit exit = runCheck(current, directory);

        assertThat(exit.exitCode()).isEqualTo(1);
        assertThat(exit.stderr())
                .contains("changed()I", "removed()V", "required()V")
                .doesNotContain("kept", "optional");
        Files.writeString(directory.resolve("changes.txt"), exit.stderr());
        runCheck(current, directory).assertSuccess();
    }

    @Test
    void acceptsAMethodThatMovedToASuperclass() throws IOException {
        Path released =
                compileSource("released", "public class Api { public void moved() {} public void hidden() {} }");
        Files.writeString(
                directory.resolve("released.txt"),
                runCheck(released).assertSuccess().stdout());
        Path current = compileSource(
                "current", "public class Api extends Base {} class Base { public void moved() {} void hidden() {} }");

        assertThat(runCheck(current, directory).stderr()).contains("hidden()V").doesNotContain("moved()V");
    }

    private Path compile(String name, String members) throws IOException {
        return compileSource(name, "public interface Api {" + members + "}");
    }

    private Path compileSource(String name, String code) throws IOException {
        Path source = Files.createDirectory(directory.resolve(name)).resolve("Api.java");
        Files.writeString(source, code);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString()))
                .isZero();
        return source.getParent();
    }

    private static ChildJvm.Exit runCheck(Path... arguments) {
        return ChildJvm.of(Corpus.projectRoot().resolve(".mvn/ApiCheck.java").toString())
                .arguments((Object[]) arguments)
                .run();
    }
}
