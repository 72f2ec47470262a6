package dev.tenon.integration;

import dev.tenon.files.Archive;
import dev.tenon.files.FileException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Models as bytes. */
public final class Zips {
    private Zips() {}

    /** A file's bytes, or a directory zipped. */
    static byte[] bytesOf(Path model) throws IOException {
        return Files.isDirectory(model) ? pack(filesOf(model, "")) : Files.readAllBytes(model);
    }

    /** The files in a directory, or a single file, as if it had been given the name {@code prefix}. */
    public static Map<String, byte[]> filesOf(Path model, String prefix) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        try (Stream<Path> tree = Files.walk(model)) {
            for (Path file : tree.filter(Files::isRegularFile).sorted().toList()) {
                files.put(Path.of(prefix).resolve(model.relativize(file)).toString(), Files.readAllBytes(file));
            }
        }
        return files;
    }

    static byte[] without(byte[] zip, String names) throws IOException {
        Map<String, byte[]> files = unpack(zip);
        files.keySet().removeIf(name -> name.matches(names));
        return pack(files);
    }

    /** Empty for what is no zip. */
    public static Map<String, byte[]> unpack(byte[] zip) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        Path file = Files.write(Files.createTempFile("unpack", ".zip"), zip);
        try (Archive archive = Archive.open(file)) {
            for (ZipEntry entry : archive.files()) {
                files.put(entry.getName(), archive.read(entry).readAllBytes());
            }
        } catch (FileException notAZip) {
            files.clear();
        } finally {
            Files.delete(file);
        }
        return files;
    }

    /** Stored, as a PyTorch archive and a jar within a jar must be. */
    public static byte[] pack(Map<String, byte[]> files) throws IOException {
        return pack(files, ZipEntry.STORED);
    }

    static byte[] pack(Map<String, byte[]> files, int method) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                CRC32 checksum = new CRC32();
                checksum.update(file.getValue());
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setMethod(method);
                entry.setSize(file.getValue().length);
                entry.setCrc(checksum.getValue());
                zip.putNextEntry(entry);
                zip.write(file.getValue());
            }
        }
        return bytes.toByteArray();
    }
}
