package dev.tenon.torch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** A copy of a PyTorch archive with some entries changed. */
final class EditedExport {
    static final String GRAPH = "model/models/model.json";
    static final String WEIGHTS = "model/data/weights/model_weights_config.json";

    private final Map<String, byte[]> entries = new LinkedHashMap<>();

    EditedExport(Path original) {
        try (ZipFile zip = new ZipFile(original.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                entries.put(entry.getName(), zip.getInputStream(entry).readAllBytes());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Replaces text that must be there. */
    EditedExport replace(String entry, String from, String to) {
        String text = new String(entries.get(entry), UTF_8);
        assertThat(text).contains(from);
        return put(entry, text.replace(from, to).getBytes(UTF_8));
    }

    /** Replaces text in the TorchScript sources that hold it, of which there must be one. */
    EditedExport replaceInAny(String from, String to) {
        List<String> names = entries.keySet().stream()
                .filter(name -> name.endsWith(".py") && new String(entries.get(name), UTF_8).contains(from))
                .toList();
        assertThat(names).isNotEmpty();
        names.forEach(name -> replace(name, from, to).remove(name + ".debug_pkl"));
        return this;
    }

    EditedExport put(String entry, byte[] content) {
        entries.put(entry, content);
        return this;
    }

    void remove(String entry) {
        entries.remove(entry);
    }

    Path writeIn(Path directory) throws IOException {
        return writeIn(directory, Map.of());
    }

    /** Starts some entries with the given number of mebibytes of padding. */
    Path writeIn(Path directory, Map<String, Integer> filled) throws IOException {
        Path file = Files.createTempFile(directory, "edited", ".pt2");
        byte[] mebibyte = new byte[1 << 20];
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                for (int i = 0; i < filled.getOrDefault(entry.getKey(), 0); i++) {
                    zip.write(mebibyte);
                }
                zip.write(entry.getValue());
            }
        }
        return file;
    }
}
