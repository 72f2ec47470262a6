package dev.tenon.integration.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tenon.DType;
import dev.tenon.ModelFile;
import dev.tenon.Tensor;
import dev.tenon.integration.Zips;
import dev.tenon.io.Npy;
import dev.tenon.io.Npz;
import dev.tenon.io.SafeTensors;
import dev.tenon.io.TensorJson;
import dev.tenon.testing.Corpus;
import dev.tenon.torch.internal.archive.ExportArchive;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Prints what ten times the input costs each parser, and fails one that allocates out of proportion. */
@Tag("soak")
@EnabledIfSystemProperty(named = "tenon.soak", matches = "true")
class ScalingTest {
    private static final int RUNS = 7;
    private static final String PROGRAM = "model/models/model.json";

    interface Maker {
        void write(Path file, int size) throws IOException;
    }

    record Subject(String name, int size, Maker maker, Consumer<Path> reader) {}

    private record Cost(long nanos, long bytes) {}

    static Stream<Subject> subjects() {
        return Stream.of(
                new Subject("npy, floats", 1_600_000, (file, n) -> Npy.write(file, floats(n)), Npy::read),
                new Subject("npy, strings", 100_000, (file, n) -> Npy.write(file, strings(n)), Npy::read),
                new Subject("npz, floats", 1_600_000, (file, n) -> Npz.write(file, Map.of("x", floats(n))), Npz::read),
                new Subject("npz, tensors", 10_000, (file, n) -> Npz.write(file, many(n)), Npz::read),
                new Subject(
                        "safetensors, floats",
                        1_600_000,
                        (file, n) -> SafeTensors.write(file, Map.of("x", floats(n))),
                        SafeTensors::read),
                new Subject(
                        "safetensors, tensors",
                        10_000,
                        (file, n) -> SafeTensors.write(file, many(n)),
                        SafeTensors::read),
                new Subject(
                        "JSON, floats",
                        100_000,
                        (file, n) -> TensorJson.write(file, Map.of("x", floats(n))),
                        file -> TensorJson.read(contentOf(file.toFile()), List.of())),
                new Subject(
                        "pt2, nodes",
                        2_000,
                        ScalingTest::writeProgram,
                        file -> ExportArchive.open(file).close()),
                new Subject(
                        "detection, zip entries",
                        10_000,
                        ScalingTest::writeArchive,
                        file -> ModelFile.open(file).close()));
    }

    @ParameterizedTest
    @MethodSource("subjects")
    void tenTimesTheInputCostsAboutTenTimesAsMuch(Subject subject, @TempDir Path directory) throws IOException {
        Cost large = cost(subject, 10 * subject.size(), directory.resolve("large"));
        Cost usual = cost(subject, subject.size(), directory.resolve("usual"));
        double memory = (double) large.bytes() / usual.bytes();
        System.out.printf(
                Locale.ROOT,
                "%s: %,d take %.1f ms; ten times as many take %.1fx the time and %.1fx the allocation%n",
                subject.name(),
                subject.size(),
                usual.nanos() / 1e6,
                (double) large.nanos() / usual.nanos(),
                memory);
        assertThat(memory).isLessThan(20);
    }

    /** The least processor time and allocation of several runs, on this thread. */
    private static Cost cost(Subject subject, int size, Path file) throws IOException {
        subject.maker().write(file, size);
        var thread = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        Cost least = new Cost(Long.MAX_VALUE, Long.MAX_VALUE);
        for (int run = 0; run < RUNS; run++) {
            Cost before = new Cost(thread.getCurrentThreadCpuTime(), thread.getCurrentThreadAllocatedBytes());
            subject.reader().accept(file);
            least = new Cost(
                    Math.min(least.nanos(), thread.getCurrentThreadCpuTime() - before.nanos()),
                    Math.min(least.bytes(), thread.getCurrentThreadAllocatedBytes() - before.bytes()));
        }
        return least;
    }

    private static Tensor floats(int size) {
        return Tensor.wrap(new Random(1).doubles(size).toArray()).cast(DType.FLOAT32);
    }

    private static Tensor strings(int size) {
        return Tensor.of(
                IntStream.range(0, size).mapToObj(i -> "Grüße " + i % 1000).toArray(String[]::new));
    }

    private static Map<String, Tensor> many(int count) {
        Map<String, Tensor> tensors = new HashMap<>();
        IntStream.range(0, count).forEach(i -> tensors.put("layer." + i, Tensor.scalar(i)));
        return tensors;
    }

    private static void writeProgram(Path file, int count) throws IOException {
        Map<String, byte[]> files =
                Zips.unpack(Files.readAllBytes(Corpus.torch("export_mlp").model()));
        JsonObject program =
                JsonParser.parseString(new String(files.get(PROGRAM), UTF_8)).getAsJsonObject();
        JsonArray nodes =
                program.getAsJsonObject("graph_module").getAsJsonObject("graph").getAsJsonArray("nodes");
        while (nodes.size() < count) {
            nodes.add(nodes.get(0));
        }
        files.put(PROGRAM, program.toString().getBytes(UTF_8));
        Files.write(file, Zips.pack(files));
    }

    private static void writeArchive(Path file, int count) throws IOException {
        Map<String, byte[]> files = new HashMap<>(Map.of("m/data.pkl", new byte[1], "m/constants.pkl", new byte[1]));
        IntStream.range(0, count).forEach(i -> files.put("m/data/" + i, new byte[16]));
        Files.write(file, Zips.pack(files));
    }
}
