package dev.tenon.cli;

import dev.tenon.ModelFormat;
import dev.tenon.RuntimeInfo;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.support.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "doctor", description = "Checks the platform, the runtimes and the cache, and says what to fix.")
final class Doctor implements Callable<Integer> {
    private static final String LIBRARY_PATH = "tenon.torch.libraryPath";
    private static final Set<String> VECTOR_FEATURES =
            Set.of("avx", "avx2", "avx512f", "avx512_bf16", "amx_bf16", "asimd", "sve", "bf16");

    private final Terminal terminal;
    private final List<List<String>> rows = new ArrayList<>();
    private final Set<Path> caches = new LinkedHashSet<>();
    private final List<String> problems = new ArrayList<>();

    Doctor(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        Runtime jvm = Runtime.getRuntime();
        add("Version", Main.version());
        add("Java", Runtime.version() + ", " + System.getProperty("java.home") + ", heap " + size(jvm.maxMemory()));
        add("Platform", System.getProperty("os.name") + " " + System.getProperty("os.arch"));
        add("Processor", jvm.availableProcessors() + " cores" + vectorFeatures());
        // PyTorch first: a conda libtorch needs its own libstdc++, and TensorFlow would load the system's.
        checkRuntime("PyTorch", ModelFormat.TORCHSCRIPT);
        checkRuntime("TensorFlow", ModelFormat.SAVED_MODEL);
        for (Path cache : caches) {
            add("Cache", cache + ", " + size(bytesUnder(cache)) + " used, " + freeSpace(cache));
        }
        checkTemporaryDirectory();
        terminal.table("", rows);
        terminal.line("");
        terminal.line(problems.isEmpty() ? "Nothing to fix." : "To fix:");
        problems.forEach(problem -> ("- " + problem).lines().forEach(terminal::line));
        return problems.isEmpty() ? Main.OK : Main.CHECK_FAILED;
    }

    private void checkRuntime(String name, ModelFormat format) {
        if (!Tenon.formats().contains(format) && !Tenon.formats().isEmpty()) {
            add(name, "not installed");
            return;
        }
        try {
            RuntimeInfo runtime = Tenon.start(format);
            boolean external = format == ModelFormat.TORCHSCRIPT
                    && !System.getProperty(LIBRARY_PATH, "").isBlank();
            add(name, runtime.version() + ", " + runtime.folder() + (external ? ", from " + LIBRARY_PATH : ""));
            if (!external) {
                caches.add(Objects.requireNonNullElse(runtime.folder().getParent(), runtime.folder()));
            }
        } catch (TenonException e) {
            add(name, "does not start");
            problems.add(String.valueOf(e.getMessage()));
        }
    }

    private void checkTemporaryDirectory() {
        Path directory = Path.of(System.getProperty("java.io.tmpdir"));
        try {
            Files.delete(Files.createTempFile(directory, "tenon-doctor", null));
            add("Temporary", directory + ", " + freeSpace(directory));
        } catch (IOException e) {
            add("Temporary", directory + ", not writable");
            problems.add("Zipped and streamed models are unpacked in " + directory
                    + ", which can't be written. Choose another with -Djava.io.tmpdir=DIRECTORY.");
        }
    }

    private void add(String subject, String state) {
        rows.add(List.of(subject, state));
    }

    private static String vectorFeatures() {
        List<String> features =
                Host.cpuFeatures().stream().filter(VECTOR_FEATURES::contains).toList();
        return features.isEmpty() ? "" : ", " + String.join(" ", features);
    }

    private static long bytesUnder(Path cache) throws IOException {
        try (Stream<Path> files = Files.find(cache, 2, (file, attributes) -> attributes.isRegularFile())) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    private static String freeSpace(Path directory) {
        return size(directory.toFile().getUsableSpace()) + " free";
    }

    private static String size(long bytes) {
        return bytes < 10L << 30 ? (bytes >> 20) + " MB" : (bytes >> 30) + " GB";
    }
}
