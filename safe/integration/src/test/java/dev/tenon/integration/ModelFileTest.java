package dev.tenon.integration;

import static dev.tenon.ErrorCode.CORRUPT_FILE;
import static dev.tenon.ErrorCode.RESOURCE_EXHAUSTED;
import static dev.tenon.ErrorCode.UNSUPPORTED_FORMAT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tenon.ErrorCode;
import dev.tenon.ModelFile;
import dev.tenon.ModelFormat;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModelFileTest {
    private static final Path SAVED_MODEL = corpus("tensorflow/vocabulary_asset/model");
    private static final Path TORCHSCRIPT = corpus("torch/digits_mlp/model.pt");

    @TempDir
    Path directory;

    @Test
    void tellsEveryCorpusModelByContentAndReadsItInPlace() throws IOException {
        try (Stream<Path> cases = Files.find(corpus(""), 3, (path, kind) -> path.endsWith("case.json"))) {
            assertThat(cases).hasSizeGreaterThanOrEqualTo(50).allSatisfy(description -> {
                JsonObject json =
                        JsonParser.parseString(Files.readString(description)).getAsJsonObject();
                Path model = description.resolveSibling(json.get("model").getAsString());
                try (ModelFile file = ModelFile.open(model)) {
                    assertThat(file.format().name())
                            .isEqualToIgnoringCase(json.get("format").getAsString());
                    assertThat(file.path()).isEqualTo(model);
                }
            });
        }
    }

    @ParameterizedTest
    @CsvSource({
        "torch/export_mlp/model.pt2, PT2",
        "torch/lstm/model.pt, TORCHSCRIPT",
        "tensorflow/frozen_graph/model.pb, GRAPH_DEF",
        "tensorflow/sparse_input/model/saved_model.pb, SAVED_MODEL"
    })
    void stagesAStreamUntilClosed(String model, ModelFormat format) throws IOException {
        assertStaged(open(Files.readAllBytes(corpus(model))), format);
    }

    @Test
    void findsTheDirectoryOfSavedModelPb() {
        assertThat(ModelFile.open(SAVED_MODEL.resolve("saved_model.pb")).path()).isEqualTo(SAVED_MODEL);
    }

    @Test
    void tellsTheTextFormats() throws IOException {
        assertStaged(open(bytes("# A comment\r\n\r\nnode {\r\n name: 'x'")), ModelFormat.GRAPH_DEF);
        Files.writeString(directory.resolve("saved_model.pbtxt"), "saved_model_schema_version: 1\nmeta_graphs {}");
        assertThat(ModelFile.open(directory.resolve("saved_model.pbtxt")).path())
                .isEqualTo(directory);
        assertThat(ModelFile.open(directory).format()).isEqualTo(ModelFormat.SAVED_MODEL);
    }

    @Test
    void takesTheHighestVersionAndNeverFallsBackToAnOlderOne() throws IOException {
        for (String version : new String[] {"9", "10", "temp-11"}) {
            Files.copy(
                    TORCHSCRIPT,
                    Files.createDirectory(directory.resolve(version)).resolve("model.pt"));
        }
        assertThat(ModelFile.open(directory).path()).isEqualTo(directory.resolve("10/model.pt"));
        Files.createDirectory(directory.resolve("12"));
        assertRefused(() -> ModelFile.open(directory), UNSUPPORTED_FORMAT, "'12' is an empty directory");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ranker/", "my 東京/3/", "windows\\", "./"})
    void unpacksAZippedSavedModel(String prefix) throws IOException {
        assumeTrue(Charset.forName(System.getProperty("sun.jnu.encoding"))
                .newEncoder()
                .canEncode(prefix));
        Map<String, byte[]> files = filesOfSavedModel(prefix);
        files.put("__MACOSX/._ranker", new byte[1]);
        files.put(".DS_Store", new byte[1]);
        assertStagedSavedModel(open(Zips.pack(files)));
    }

    @Test
    void unpacksAZippedPyTorchFile() throws IOException {
        assertStaged(open(Zips.pack(Map.of("model.pt", Files.readAllBytes(TORCHSCRIPT)))), ModelFormat.TORCHSCRIPT);
    }

    @Test
    void findsTheOneModelBesideOtherFilesInAZip() throws IOException {
        byte[] model = Files.readAllBytes(TORCHSCRIPT);
        Map<String, byte[]> files = Map.of(
                "m/model.pt",
                model,
                "m/LICENSE",
                bytes("MIT"),
                "m/tokenizer.json",
                bytes("{}"),
                "m/mean.npy",
                new byte[1]);

        assertStaged(open(Zips.pack(files)), ModelFormat.TORCHSCRIPT);
        assertRefused(
                () -> open(Zips.pack(Map.of("a.pt", model, "b.pt", model))),
                UNSUPPORTED_FORMAT,
                "several models",
                "a.pt, b.pt");
    }

    @ParameterizedTest
    @ValueSource(strings = {"my models/ranker", "/my models/ranker/", "my models/ranker/saved_model.pb"})
    void findsADirectoryInAJarWithoutDirectoryEntries(String name) throws IOException {
        Map<String, byte[]> files = filesOfSavedModel("my models/ranker/");
        files.put("my models/ranker2/saved_model.pb", new byte[1]);
        assertStagedSavedModel(openResource(Files.write(directory.resolve("app.jar"), Zips.pack(files)), name));
    }

    @Test
    void findsFilesAndVersionsOnTheClassPath() throws IOException {
        Map<String, byte[]> files = filesOfSavedModel("ranker/2/");
        files.put("ranker/", new byte[0]);
        files.put("digits.pt", Files.readAllBytes(TORCHSCRIPT));
        Path jar = Files.write(directory.resolve("app.jar"), Zips.pack(files));
        assertStagedSavedModel(openResource(jar, "ranker"));
        assertStaged(openResource(jar, "digits.pt"), ModelFormat.TORCHSCRIPT);
        assertThat(openResource(SAVED_MODEL.getParent(), "model").path()).isEqualTo(SAVED_MODEL);
        assertRefused(() -> openResource(jar, "absent"), ErrorCode.NOT_FOUND, "class path");
    }

    @Test
    void copiesFromAnotherFileSystem() throws IOException {
        Path zip = Files.write(directory.resolve("other.zip"), Zips.pack(filesOfSavedModel("ranker/")));
        try (FileSystem other = FileSystems.newFileSystem(zip)) {
            assertStagedSavedModel(ModelFile.open(other.getPath("ranker")));
            assertStagedSavedModel(ModelFile.open(other.getPath("ranker/saved_model.pb")));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "08081207707974 6f726368, ONNX, torch.export.save",
        "1c000000 54464c33, TFLite, model.export",
        "4000000000000000 7b22, safetensors, torch.export.save",
        "80028a0a6cfc9c46f9206aa85019, old pickle format, torch.jit.save",
        "80049520, Python pickle, model.export",
        "1f8b0800, gzip, unpack",
        "47475546, GGUF, torch.export.save",
        "3c21444f43545950452068746d6c3e, web page, download",
        "0a9f01129c010a380a05436f6e7374, MetaGraphDef, SavedModel",
        "68656c6c6f, not a SavedModel, model.export"
    })
    void saysWhatAFileIsByItsStart(String start, String kind, String remedy) {
        assertRefused(() -> open(HexFormat.of().parseHex(start.replace(" ", ""))), UNSUPPORTED_FORMAT, kind, remedy);
    }

    @ParameterizedTest
    @CsvSource({
        "model/data/aotinductor/model/kernel.so, AOTInductor",
        "serialized_exported_program.json, PyTorch 2.7 or older",
        "weights.npy, Npz",
        "notes.txt, 'notes.txt, '"
    })
    void saysWhatAZipIsByItsEntries(String entry, String kind) throws IOException {
        byte[] zip = Zips.pack(new TreeMap<>(Map.of(entry, new byte[1], "x/archive_format", bytes("pt2"))));
        assertRefused(() -> open(zip), UNSUPPORTED_FORMAT, kind);
    }

    @Test
    void knowsACheckpointByItsPrefixAndItsFiles() {
        for (String name : new String[] {"ckpt-1", "ckpt-1.index", "checkpoint"}) {
            assertRefused(
                    () -> ModelFile.open(corpus("refused/tf_checkpoint/" + name)), UNSUPPORTED_FORMAT, "checkpoint");
        }
    }

    @Test
    void findsAnLfsPointerInsideASavedModel() throws IOException {
        for (String name : new String[] {"saved_model.pb", "assets/vocabulary.txt"}) {
            Map<String, byte[]> files = filesOfSavedModel("");
            files.put(name, Files.readAllBytes(corpus("refused/lfs_pointer.pt")));
            assertRefused(() -> open(Zips.pack(files)), CORRUPT_FILE, "'" + name + "' is a Git LFS pointer");
        }
    }

    @Test
    void aFlippedWeightFailsItsChecksum() throws IOException {
        byte[] bytes = Files.readAllBytes(TORCHSCRIPT);
        bytes[1000] ^= 1;
        assertRefused(() -> open(bytes), CORRUPT_FILE, "fails its checksum");
    }

    @Test
    void noEntryLeavesItsDirectory() {
        Path victim = directory.resolve("victim");
        for (String name : new String[] {victim.toString(), "../../../../../.." + victim, "a\\..\\..\\victim"}) {
            assertRefused(
                    () -> open(Zips.pack(Map.of("saved_model.pb", new byte[1], name, new byte[1]))),
                    CORRUPT_FILE,
                    "leaves its directory");
        }
        assertThat(victim).doesNotExist();
    }

    @Test
    void refusesBombsAndEndlessNesting() throws IOException {
        Map<String, byte[]> files = filesOfSavedModel("");
        byte[] zeros = new byte[1 << 20];
        for (int i = 0; i < 257; i++) {
            files.put("zeros" + i, zeros);
        }
        assertRefused(() -> open(Zips.pack(files, ZipEntry.DEFLATED)), RESOURCE_EXHAUSTED, "100 times its size");
        assertRefused(() -> open(Zips.pack(filesOfSavedModel("a/".repeat(20)))), RESOURCE_EXHAUSTED, "16 directories");
        assertRefused(
                () -> open(Zips.pack(filesOfSavedModel("a/".repeat(10_000)))), RESOURCE_EXHAUSTED, "64 directories");
        assertRefused(
                () -> open(Zips.pack(Map.of("a.zip", Zips.pack(filesOfSavedModel(""))))),
                UNSUPPORTED_FORMAT,
                "zip in a zip");
        Files.createSymbolicLink(directory.resolve("1"), directory);
        assertRefused(() -> ModelFile.open(directory), RESOURCE_EXHAUSTED, "16 directories");
    }

    private static void assertStagedSavedModel(ModelFile file) {
        for (String name : new String[] {"saved_model.pb", "assets/vocabulary.txt", "variables/variables.index"}) {
            assertThat(file.path().resolve(name)).hasSameBinaryContentAs(SAVED_MODEL.resolve(name));
        }
        assertStaged(file, ModelFormat.SAVED_MODEL);
    }

    private static void assertStaged(ModelFile file, ModelFormat format) {
        Path temporary = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
        Path staged = temporary.resolve(temporary.relativize(file.path()).getName(0));
        assertThat(file.format()).isEqualTo(format);
        assertThat(file.path()).exists();
        file.close();
        assertThat(staged).doesNotExist();
    }

    private static ModelFile open(byte[] bytes) {
        return ModelFile.open(new ByteArrayInputStream(bytes));
    }

    private static ModelFile openResource(Path classPath, String name) throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classPath.toUri().toURL()}, null)) {
            thread.setContextClassLoader(loader);
            return ModelFile.openResource(name);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    private static Map<String, byte[]> filesOfSavedModel(String prefix) throws IOException {
        Map<String, byte[]> files = new HashMap<>();
        try (Stream<Path> tree = Files.walk(SAVED_MODEL)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                files.put(prefix + SAVED_MODEL.relativize(file), Files.readAllBytes(file));
            }
        }
        return files;
    }

    private static Path corpus(String relativePath) {
        return Path.of(System.getProperty("tenon.root"), "safe/testing/corpus", relativePath);
    }

    private static void assertRefused(ThrowingCallable action, ErrorCode code, String... words) {
        assertThatThrownBy(action).hasMessageContainingAll(words).hasFieldOrPropertyWithValue("code", code);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }
}
