package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualTest {
    private final Manual manual = new Manual(Path.of(System.getProperty("tenon.root")));

    @TempDir
    Path project;

    @Test
    void everyExampleIsPartOfASourceFile() throws IOException {
        assertThat(manual.findUnmatchedExamples())
                .as("examples that are not consecutive lines of a sample, or of a Python script")
                .isEmpty();
    }

    @Test
    void everyRelativeLinkResolves() throws IOException {
        assertThat(manual.findBrokenLinks()).isEmpty();
    }

    @Test
    void onlyWholeConsecutiveLinesOfASampleCountAsAnExample() throws IOException {
        write("samples/A.java", "class A {\n    int a;\n\n    int b;\n    int c;\n}\n");
        write("samples/target/Stale.java", "int stale;\n");
        write("README.md", "```java\nint a;\nint b;\n```\n```sh\nanything\n```\n");
        write("docs/gap.md", "```java\nint a;\nint c;\n```\n");
        write("docs/part.md", "# Part\n\n```java\nnt b;\n```\n");
        write("docs/stale.md", "```java\nint stale;\n```\n");
        write("docs/language.md", "```kotlin\nint a;\n```\n");

        assertThat(new Manual(project).findUnmatchedExamples())
                .containsExactlyInAnyOrder("docs/gap.md:1", "docs/part.md:3", "docs/stale.md:1", "docs/language.md:1");
    }

    @Test
    void aMissingFileImageOrHeadingIsABrokenLink() throws IOException {
        write("docs/a.md", "# Using `run`, safely\n[up](../README.md) [here](#using-run-safely) [no](#other)\n");
        write("README.md", "[a](docs/a.md#using-run-safely) [web](https://example.org)\n[b](docs/b.md) ![c](c.svg)\n");

        assertThat(new Manual(project).findBrokenLinks())
                .containsExactlyInAnyOrder("docs/a.md:2 #other", "README.md:2 docs/b.md", "README.md:2 c.svg");
    }

    private void write(String name, String text) throws IOException {
        Path file = project.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
