package dev.tenon.raw.loader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryCacheTest {
    private static final String FILE = "libsample.so";

    @TempDir
    Path scratch;

    @Test
    void extractsOnceAndThenWritesNothing() throws IOException {
        LibraryCache cache = cacheOf(library("one"));
        Path directory = cache.extractUnder(scratch);
        Files.delete(directory.resolve(".lock"));

        assertThat(cache.extractUnder(scratch)).isEqualTo(directory);
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder(FILE, "libalias.so");
        assertThat(directory.resolve("libalias.so")).hasContent("one");
    }

    @Test
    void otherContentOfTheSameSizeGetsAnotherDirectory() throws IOException {
        Path first = cacheOf(library("one")).extractUnder(scratch);
        Path second = cacheOf(library("two")).extractUnder(scratch);

        assertThat(first.resolve(FILE)).hasContent("one");
        assertThat(second.resolve(FILE)).hasContent("two");
    }

    @Test
    void replacesATruncatedLibraryAndWhatAKilledProcessLeft() throws IOException {
        LibraryCache cache = cacheOf(library("whole"));
        Path directory = cache.extractUnder(scratch);
        Files.writeString(directory.resolve(FILE), "wh");
        Files.writeString(directory.resolve(".partial"), "something much longer");

        assertThat(cache.extractUnder(scratch).resolve(FILE)).hasContent("whole");
        assertThat(directory.resolve(".partial")).doesNotExist();
    }

    @Test
    void aDamagedJarLeavesNoLibrary() throws IOException {
        LibraryResource sound = library("whole");
        LibraryCache cache = cacheOf(new LibraryResource(FILE, sound.url(), sound.size(), sound.crc() + 1));

        assertThatThrownBy(() -> cache.extractUnder(scratch.resolve("cache"))).hasMessageContaining("checksum");
        try (Stream<Path> files = Files.walk(scratch.resolve("cache"))) {
            assertThat(files.filter(Files::isRegularFile)).allMatch(file -> file.endsWith(".lock"));
        }
    }

    @Test
    void aMissingJarIsNamedEveryTime() {
        NativeBundle bundle = NativeBundle.named("sample", LibraryCacheTest.class)
                .from("org.example:sample", "org/example")
                .optionalLibrary("extra")
                .library("sample@.1")
                .build();

        for (int call = 0; call < 2; call++) {
            assertThatThrownBy(bundle::load)
                    .isInstanceOf(UnsatisfiedLinkError.class)
                    .hasMessageContainingAll("Cannot load sample", "libsample", "Add org.example:sample");
        }
    }

    @Test
    void linkerErrorsNameTheirFix() throws IOException {
        String oldLibstdcxx = "libstdc++.so.6: version `GLIBCXX_3.4.31' not found";
        assertThat(Host.suggestFix(oldLibstdcxx, scratch)).contains("Debian 12");
        Path ownLibstdcxx = Files.createFile(scratch.resolve("libstdc++.so.6"));
        assertThat(Host.suggestFix(oldLibstdcxx, scratch)).contains("LD_PRELOAD=" + ownLibstdcxx);
        assertThat(Host.suggestFix("libc.so.6: version `GLIBC_2.34' not found", scratch))
                .contains("Debian 12");
        assertThat(Host.suggestFix("failed to map segment from shared object", scratch))
                .contains("noexec", "tenon.cacheDir");
    }

    private static LibraryCache cacheOf(LibraryResource library) {
        return new LibraryCache("sample", List.of(library), Map.of("libalias.so", FILE));
    }

    private LibraryResource library(String content) throws IOException {
        CRC32 crc = new CRC32();
        crc.update(content.getBytes(UTF_8));
        URL url = Files.writeString(scratch.resolve(content), content).toUri().toURL();
        return new LibraryResource(FILE, url, content.length(), crc.getValue());
    }
}
