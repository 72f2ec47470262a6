package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.TextFormat;
import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.MetaGraphDef;
import org.tensorflow.proto.SavedModel;

/** What is particular to TensorFlow's files. */
class LoadingTest {
    @TempDir
    Path directory;

    private Path copyOf(String name) throws IOException {
        Path source = Corpus.tensorflow(name).model();
        try (Stream<Path> paths = Files.walk(source)) {
            for (Path path : paths.toList()) {
                Files.copy(
                        path,
                        directory
                                .resolve("model")
                                .resolve(source.relativize(path).toString())
                                .normalize());
            }
        }
        return directory.resolve("model");
    }

    private Path edited(String name, Consumer<MetaGraphDef.Builder> edit) throws IOException {
        Path file = copyOf(name).resolve("saved_model.pb");
        SavedModel.Builder model = SavedModel.parseFrom(Files.readAllBytes(file)).toBuilder();
        edit.accept(model.getMetaGraphsBuilder(0));
        return Files.write(file, model.build().toByteArray()).getParent();
    }

    private Path graph(String text) throws IOException {
        return Files.write(
                directory.resolve("graph.pb"),
                TextFormat.parse(text, GraphDef.class).toByteArray());
    }

    @Test
    void describesSignaturesAndCountsParameters() {
        try (Model model = Corpus.tensorflow("digits_mlp").load()) {
            assertThat(model.defaultFunction().inputs())
                    .containsExactly(new TensorSpec("pixels", DType.FLOAT32, List.of(-1L, 64L)));
            assertThat(model.summary().parameters()).isEqualTo(64 * 32 + 32 + 32 * 10 + 10);
            assertThat(model.summary().operations()).containsEntry("MatMul", 2);
        }
    }

    @Test
    void aGraphGivesWhatNothingConsumesByDefault() throws IOException {
        Path file = graph("""
                node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
                node { name: "unused" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
                node { name: "minus" op: "Neg" input: "x" attr { key: "T" value { type: DT_FLOAT } } device: "/gpu:3" }
                node { name: "set" op: "Unique" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
                versions { producer: 1000 }
                """);
        Map<String, Tensor> inputs = Map.of("x", Tensor.of(new float[] {2, 2}));

        try (Model model = Model.load(file)) {
            assertThat(model.run(inputs).asMap())
                    .containsExactly(
                            Map.entry("minus", Tensor.of(new float[] {-2, -2})),
                            Map.entry("set:0", Tensor.of(new float[] {2})),
                            Map.entry("set:1", Tensor.of(new int[] {0, 0})));
        }
        for (boolean rewrites : List.of(true, false)) {
            try (Model model = Model.load(
                    file, LoadOptions.defaults().withOutputs(List.of("x")).withRewrites(rewrites))) {
                assertThat(model.run(inputs).asMap()).isEqualTo(inputs);
            }
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Model.load(file, LoadOptions.defaults().withOutputs(List.of("minos"))))
                .withMessageContaining("did you mean 'minus'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Model.load(file, LoadOptions.defaults().withOutputs(List.of("set:2"))))
                .withMessageContaining("its node has 2 outputs");
    }

    @Test
    void readsASavedModelInTextAsWindowsSavesIt() throws IOException {
        Path model = copyOf("digits_mlp");
        String text = TextFormat.printer()
                .printToString(SavedModel.parseFrom(Files.readAllBytes(model.resolve("saved_model.pb"))));
        Files.delete(model.resolve("saved_model.pb"));
        Files.writeString(model.resolve("saved_model.pbtxt"), "\uFEFF" + text.replace("\n", "\r\n"));
        CorpusCase.Call call = Corpus.tensorflow("digits_mlp").firstCall();

        try (Model loaded = Model.load(model)) {
            call.assertMatches(call.run(loaded));
        }
    }

    @Test
    void keepsWorkingAfterItsFilesAreGone() throws IOException {
        Path model = copyOf("vocabulary_asset");
        CorpusCase.Call call = Corpus.tensorflow("vocabulary_asset").firstCall();

        try (Model loaded = Model.load(model)) {
            Files.move(model, directory.resolve("elsewhere"));
            call.assertMatches(call.run(loaded));
        }
    }

    @Test
    void wrongTagsListTheRightOnes() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Model.load(
                        Corpus.tensorflow("tf1_legacy").model(),
                        LoadOptions.defaults().withTags(List.of("train"))))
                .withMessageContaining("[train]")
                .withMessageContaining("[serve], [serve, canary]");
    }

    @Test
    void listsEveryUnknownOpAlsoInsideFunctions() throws IOException {
        Path model = edited(
                "digits_mlp",
                meta -> meta.getGraphDefBuilder()
                        .getLibraryBuilder()
                        .getFunctionBuilderList()
                        .forEach(function -> function.getNodeDefBuilderList().stream()
                                .filter(node -> node.getOp().matches("Relu|Softmax"))
                                .forEach(node -> node.setOp("Acme" + node.getOp()))));

        assertThatThrownBy(() -> Model.load(model))
                .isInstanceOfSatisfying(
                        TenonException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNSUPPORTED_OPERATION))
                .hasMessageContainingAll("[AcmeRelu, AcmeSoftmax]", "withOpLibraries");
    }

    @Test
    void loadsAnOpLibrary() throws Exception {
        Path source = Path.of(getClass().getResource("negate_op.cpp").toURI());
        Path library = directory.resolve("libnegate.so");
        Path runtime = Tenon.start(ModelFormat.SAVED_MODEL).folder();
        List<String> command =
                new ArrayList<>(List.of("c++", "-shared", "-fPIC", "-o", library.toString(), source.toString()));
        Corpus.list(runtime).stream()
                .map(Path::toString)
                .filter(file -> file.contains("libtensorflow_"))
                .forEach(command::add);
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        Path file = graph("""
                node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
                node { name: "y" op: "LibraryNegate" input: "x" }
                """);
        LoadOptions options = LoadOptions.defaults().withOpLibraries(List.of(library));

        for (int twice = 0; twice < 2; twice++) {
            try (Model model = Model.load(file, options)) {
                assertThat(model.run(Map.of("x", Tensor.scalar(3f))).single()).isEqualTo(Tensor.scalar(-3f));
            }
        }
        assertThatThrownBy(() -> Model.load(file, options.withOpLibraries(List.of(source))))
                .isInstanceOf(TenonException.class)
                .hasMessageContaining("doesn't load");
    }

    /** Keras 3 variables that {@code tf.saved_model.save} doesn't track are in the graph, but are never restored. */
    @Test
    void aVariableThatWasNotSavedPointsToModelExport() throws IOException {
        Path model = edited("digits_mlp", MetaGraphDef.Builder::clearSaverDef);

        try (Model loaded = Model.load(model)) {
            assertThatThrownBy(() -> Corpus.tensorflow("digits_mlp").firstCall().run(loaded))
                    .isInstanceOf(TenonException.class)
                    .hasMessageContaining("model.export");
        }
    }

    @Test
    void damagedVariablesAndMissingAssetsFailTheLoad() throws IOException {
        Path model = copyOf("vocabulary_asset");
        Files.delete(model.resolve("assets/vocabulary.txt"));
        assertThatThrownBy(() -> Model.load(model)).hasMessageContainingAll("assets", "vocabulary.txt");

        Files.move(model, directory.resolve("done"));
        Files.write(copyOf("digits_mlp").resolve("variables/variables.data-00000-of-00001"), new byte[50_000]);
        assertThatThrownBy(() -> Model.load(model))
                .hasMessageContaining("variables directory is incomplete or corrupt");
    }

    @Test
    void tensorFlowsLogIsOffUnlessEnabled() {
        ChildJvm.Exit quiet = ChildJvm.of(LoadAndRun.class).run().assertSuccess();
        ChildJvm.Exit verbose = ChildJvm.of(LoadAndRun.class)
                .flags("-Dtenon.nativeLogs=true")
                .run()
                .assertSuccess();

        // XLA logs through a private copy of Abseil, which has no setting.
        assertThat(quiet.stdout() + quiet.stderr()).doesNotContain("tensorflow/", "MLIR V1");
        assertThat(verbose.stderr()).contains("tensorflow/");
    }

    static final class LoadAndRun {
        public static void main(String[] arguments) {
            CorpusCase subject = Corpus.tensorflow("jit_compile");
            try (Model model = subject.load()) {
                subject.firstCall().assertMatches(subject.firstCall().run(model));
            }
        }
    }
}
