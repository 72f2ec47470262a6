package dev.tenon.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFile;
import dev.tenon.ModelFormat;
import dev.tenon.TenonException;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.loader.launch.JarLauncher;

/** Models load from wherever users keep them, and other files are named for what they are. */
class ModelSourcesTest {
    private static final Map<String, List<String>> REFUSALS = Map.of(
            "state_dict.pt", List.of("torch.save", "weights", "no model code", "torch.jit.save", "torch.export.save"),
            "whole_module.pt", List.of("torch.save pickle", "Python classes", "torch.jit.save", "torch.export.save"),
            "keras_model.keras", List.of("Keras archive", "SavedModel", "model.export"),
            "keras_model.h5", List.of("Keras HDF5", "SavedModel", "model.export"),
            "tf_checkpoint", List.of("TensorFlow checkpoint", "weights with no graph", "SavedModel"),
            "lfs_pointer.pt", List.of("Git LFS pointer", "git lfs pull"),
            "truncated.pt", List.of("archive is truncated or corrupt"),
            "truncated_saved_model", List.of("saved_model.pb", "truncated or corrupt"),
            "missing_variables", List.of("variables", "missing"),
            "empty.pt", List.of("empty file"));

    @TempDir
    Path directory;

    static List<Path> refused() {
        return Corpus.list(Corpus.path("refused"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void saysWhatAWrongFileIs(Path file) {
        String prefix = "Cannot load " + file + ": ";
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> Model.load(file))
                .withMessageStartingWith(prefix)
                .satisfies(e -> assertThat(e.getMessage().replace(file.toString(), ""))
                        .contains(REFUSALS.get(file.getFileName().toString())));
    }

    @ParameterizedTest
    @FieldSource("dev.tenon.integration.Probe#FORMATS")
    void loadsFromBytesStreamsZipsAndOtherFileSystems(ModelFormat format) throws IOException {
        Probe probe = new Probe(format);
        LoadOptions options = probe.source.firstCall().loadOptions(LoadOptions.defaults());
        byte[] bytes = Zips.bytesOf(probe.source.model());
        Path zip = Files.write(directory.resolve("a.zip"), Zips.pack(Zips.filesOf(probe.source.model(), "ranker/7/m")));
        assertWorks(probe, Model.load(bytes, options));
        assertWorks(probe, Model.load(new ByteArrayInputStream(bytes), options));
        assertWorks(probe, Model.load(Files.write(directory.resolve("misnamed.onnx"), bytes), options));
        Model copied;
        try (FileSystem other = FileSystems.newFileSystem(zip)) {
            copied = Model.load(other.getPath("ranker"), options);
        }
        assertWorks(probe, copied);
    }

    @ParameterizedTest
    @FieldSource("dev.tenon.integration.Probe#FORMATS")
    void loadsFromAPathOfAnyCharacters(ModelFormat format) throws IOException {
        assumeTrue(System.getProperty("sun.jnu.encoding").equals("UTF-8"));
        Probe probe = new Probe(format);
        Path versions = directory.resolve("my 模型 😀 [a]*%20#");
        write(Zips.filesOf(probe.source.model(), versions + "/12/model"));
        assertWorks(probe, Model.load(versions, probe.source.firstCall().loadOptions(LoadOptions.defaults())));
        assertThat(Zips.filesOf(versions, "")).hasSameSizeAs(Zips.filesOf(probe.source.model(), ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"model/data/3", "model/constants/0"})
    void refusesATorchScriptWeightWithNoData(String entry) throws IOException {
        Map<String, byte[]> files =
                Zips.unpack(Files.readAllBytes(Corpus.torch("digits_mlp").model()));
        files.replace(entry, new byte[0]);
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> ModelFile.open(new ByteArrayInputStream(Zips.pack(files))))
                .withMessageContainingAll("no data for a weight", entry);
    }

    @Test
    void loadsATorchScriptWeightThatIsEmpty() {
        CorpusRunner.check(Corpus.path("mistakes/empty_weight_torchscript"), LoadOptions.defaults());
    }

    @Test
    void loadsASavedModelByItsProtocolBuffer() {
        CorpusCase source = Corpus.tensorflow("vocabulary_asset");
        try (Model model = Model.load(source.model().resolve("saved_model.pb"))) {
            source.firstCall().assertMatches(source.firstCall().run(model));
        }
    }

    @Test
    void loadsResourcesFromASpringBootJarAndRemovesItsCopiesAtExit() throws IOException {
        Map<String, byte[]> application = new LinkedHashMap<>();
        application.put(
                "META-INF/MANIFEST.MF",
                ("Manifest-Version: 1.0\nStart-Class: " + Application.class.getName() + "\n").getBytes(UTF_8));
        application.put("BOOT-INF/classes/", new byte[0]);
        Map<String, byte[]> library = new LinkedHashMap<>();
        for (ModelFormat format : Probe.FORMATS) {
            Path model = new Probe(format).source.model();
            application.putAll(Zips.filesOf(model, "BOOT-INF/classes/own models/" + format));
            library.putAll(Zips.filesOf(model, "library/" + format));
        }
        application.put("BOOT-INF/lib/models.jar", Zips.pack(library));
        Path loader = Path.of(JarLauncher.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath());
        Zips.unpack(Files.readAllBytes(loader)).forEach(application::putIfAbsent);
        Path jar = Files.write(directory.resolve("my app.jar"), Zips.pack(application));
        ChildJvm.Exit exit = ChildJvm.of(JarLauncher.class)
                .classPath(jar + File.pathSeparator + System.getProperty("java.class.path"))
                .run()
                .assertSuccess();
        assertThat(exit.stdout().lines()).hasSize(8);
        assertThat(exit.temporaryFiles()).isEmpty();
    }

    public static final class Application {
        public static void main(String[] arguments) {
            for (ModelFormat format : Probe.FORMATS) {
                Probe probe = new Probe(format);
                for (String name : List.of("own models/" + format, "library/" + format)) {
                    Model leftOpen =
                            Model.loadResource(name, probe.source.firstCall().loadOptions(LoadOptions.defaults()));
                    probe.assertWorks(leftOpen);
                    System.out.println(leftOpen);
                }
            }
        }
    }

    private static void assertWorks(Probe probe, Model model) {
        try (model) {
            assertThat(model.format()).isEqualTo(probe.format);
            probe.assertWorks(model);
        }
    }

    private static void write(Map<String, byte[]> files) throws IOException {
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            Files.createDirectories(Path.of(file.getKey()).getParent());
            Files.write(Path.of(file.getKey()), file.getValue());
        }
    }
}
