package dev.tenon.torch.internal.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.TenonException;
import dev.tenon.files.Archive;
import dev.tenon.support.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjLongConsumer;
import java.util.zip.ZipEntry;
import org.jetbrains.annotations.Nullable;

/**
 * An open {@code .pt2} file, with everything but the weights' bytes read and checked. A file that can't be read gives
 * a {@link TenonException}. For one thread.
 */
public final class ExportArchive implements AutoCloseable {
    static final int SCHEMA_MAJOR = 8;
    static final long MAX_JSON_BYTES = 256L << 20;

    private static final int CHUNK_BYTES = 32 << 10;
    private static final String MODELS = "models/";
    private static final String FORWARD = "forward";
    private static final String JSON = ".json";
    private static final String EXPORT_AGAIN = "save the model again with torch.export.save from PyTorch 2.9 or newer";

    private record Versions(
            ProgramFile.@Nullable Version schemaVersion,
            @Nullable String torchVersion) {}

    private final Archive zip;
    /** By their names inside the one directory that holds them all. */
    private final Map<String, ZipEntry> entries = new LinkedHashMap<>();

    private final List<ArchivedProgram> programs = new ArrayList<>();

    private final Set<String> streamedNames = ConcurrentHashMap.newKeySet();

    private ExportArchive(Archive zip) throws IOException {
        this.zip = zip;
        listEntries();
        List<String> names = listProgramNames();
        for (String name : names) {
            // torch.export.save calls its program "model".
            boolean isForward = names.size() == 1 || (name.equals("model") && !names.contains(FORWARD));
            ProgramFile file = readProgram(MODELS + name + JSON);
            ArchivedProgram program = new ArchivedProgram(
                    isForward ? FORWARD : name, file, CallingConvention.of(file), readWeights(name));
            file.inputRoles().stream().filter(ProgramFile.Role::isWeight).forEach(program::getWeight);
            programs.add(program);
        }
    }

    public static ExportArchive open(Path file) {
        try {
            Archive zip = Archive.open(file);
            try {
                return new ExportArchive(zip);
            } catch (IOException | RuntimeException | Error e) {
                zip.close();
                throw e;
            }
        } catch (IOException e) {
            throw TenonException.of(e);
        }
    }

    /** At least one, in the order of the archive. */
    public List<ArchivedProgram> getPrograms() {
        return programs;
    }

    public long sizeOf(String entry) {
        return entry(entry).getSize();
    }

    /** Passes on an entry in small pieces, each with its offset, so that no weight is on the heap. Thread-safe. */
    public void stream(String entry, ObjLongConsumer<ByteBuffer> sink) {
        long bytes = sizeOf(entry);
        byte[] chunk = new byte[(int) Math.min(bytes, CHUNK_BYTES)];
        try (InputStream in = zip.read(entry(entry))) {
            for (long offset = 0; offset < bytes; offset += chunk.length) {
                int length = (int) Math.min(chunk.length, bytes - offset);
                in.readNBytes(chunk, 0, length); // An entry that is cut short throws.
                sink.accept(ByteBuffer.wrap(chunk, 0, length), offset);
            }
            var _ = in.read(); // Reaching the end verifies the checksum.
            streamedNames.add(entry(entry).getName());
        } catch (IOException e) {
            throw TenonException.of(e);
        }
    }

    /** Verifies the deferred checksums of the weights that were not streamed. */
    public void verifyUnusedWeights() {
        try {
            zip.verify(entry -> WeightChecksums.isDeferred(entry) && !streamedNames.contains(entry.getName()));
        } catch (IOException e) {
            throw TenonException.of(e);
        }
    }

    private void listEntries() {
        List<? extends ZipEntry> all = zip.files();
        String marker = "archive_format";
        String root = all.stream()
                .map(ZipEntry::getName)
                .filter(name -> name.equals(marker) || name.endsWith("/" + marker))
                .map(name -> name.substring(0, name.length() - marker.length()))
                .findFirst()
                .orElse("");
        for (ZipEntry entry : all) {
            if (entry.getName().startsWith(root)) {
                entries.put(entry.getName().substring(root.length()), entry);
            }
        }
    }

    private List<String> listProgramNames() {
        List<String> names = entries.keySet().stream()
                .filter(name -> name.startsWith(MODELS) && name.endsWith(JSON))
                .map(name -> name.substring(MODELS.length(), name.length() - JSON.length()))
                .toList();
        if (names.isEmpty()) {
            throw Refusals.otherFormat(
                    "the archive holds no graph in the current torch.export layout; " + EXPORT_AGAIN);
        }
        return names;
    }

    private ProgramFile readProgram(String entry) throws IOException {
        ProgramFile file;
        try {
            file = readJson(entry, ProgramFile.class);
        } catch (TenonException e) {
            // The version comes last in the file, and another one would explain the failure.
            Versions versions = readJson(entry, Versions.class);
            checkVersion(versions.schemaVersion(), versions.torchVersion());
            throw e;
        }
        checkVersion(file.schemaVersion(), file.torchVersion());
        return file;
    }

    private static void checkVersion(ProgramFile.@Nullable Version version, @Nullable String torch) {
        if (version != null && version.major() != SCHEMA_MAJOR) {
            throw Refusals.otherFormat("unknown torch.export schema version " + version.major() + "." + version.minor()
                    + (torch == null ? "" : ", from PyTorch " + Names.quote(torch)) + ". Tenon reads version "
                    + SCHEMA_MAJOR + "; " + EXPORT_AGAIN);
        }
    }

    private Map<String, StoredTensor> readWeights(String model) throws IOException {
        if (entries.containsKey("data/weights/" + model + ".pt")) {
            throw Refusals.otherFormat("the weights are pickled, as by PyTorch 2.8 and older; " + EXPORT_AGAIN);
        }
        if (entries.containsKey("byteorder")) {
            try (InputStream in = zip.read(entry("byteorder"))) {
                if (in.read() == 'b') {
                    throw Refusals.otherFormat("the weights are big-endian; export on a little-endian computer");
                }
            }
        }
        Map<String, StoredTensor> weights = new HashMap<>();
        for (String kind : List.of("weights", "constants")) {
            String directory = "data/" + kind + "/";
            readJson(directory + model + "_" + kind + "_config.json", StoredTensor.Config.class)
                    .config()
                    .forEach((name, payload) ->
                            weights.put(name, StoredTensor.of(name, payload, directory, this::sizeOf)));
        }
        return weights;
    }

    private <T> T readJson(String name, Class<T> type) throws IOException {
        ZipEntry entry = entry(name);
        if (entry.getSize() > MAX_JSON_BYTES) {
            throw Refusals.pastLimit(Names.quote(name), (MAX_JSON_BYTES >> 20) + " MiB");
        }
        try (Reader text = new InputStreamReader(zip.read(entry), UTF_8)) {
            return ExportJson.read(text, type, Names.quote(name));
        }
    }

    private ZipEntry entry(String name) {
        ZipEntry entry = entries.get(name);
        if (entry == null) {
            throw Refusals.corrupt("it lacks the entry " + Names.quote(name));
        }
        return entry;
    }

    @Override
    public void close() {
        try {
            zip.close();
        } catch (IOException e) {
            throw TenonException.of(e);
        }
    }
}
