package dev.tenon.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What this process holds, as Linux reports it, or the difference between two such readings. */
public record Footprint(long rssBytes, int threads, int descriptors, int temporaryFiles) {
    public static Footprint now() {
        try {
            List<String> status = Files.readAllLines(Path.of("/proc/self/status"));
            return new Footprint(
                    field(status, "VmRSS:") * 1024,
                    (int) field(status, "Threads:"),
                    Corpus.list(Path.of("/proc/self/fd")).size(),
                    Corpus.list(Path.of(System.getProperty("java.io.tmpdir"))).size());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Footprint minus(Footprint earlier) {
        return new Footprint(
                rssBytes - earlier.rssBytes,
                threads - earlier.threads,
                descriptors - earlier.descriptors,
                temporaryFiles - earlier.temporaryFiles);
    }

    private static long field(List<String> status, String name) {
        return status.stream()
                .filter(line -> line.startsWith(name))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }
}
