package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.SavedModel;

/** Edits a Keras export, whose restore function starts with a duplicate variable that no signature reads. */
class PartialRestoreTest {
    private static final CorpusCase DIGITS = Corpus.tensorflow("digits_mlp");

    @TempDir
    private Path directory;

    /** Gives that variable a declared size, and a key that the checkpoint lacks. */
    private Path writeModel(long unusedElementCount) throws IOException {
        Path model = directory.resolve("model");
        try (Stream<Path> files = Files.walk(DIGITS.model())) {
            for (Path file : files.toList()) {
                Files.copy(file, model.resolve(DIGITS.model().relativize(file)));
            }
        }
        SavedModel.Builder saved =
                SavedModel.parseFrom(Files.readAllBytes(model.resolve("saved_model.pb"))).toBuilder();
        GraphDef.Builder graph = saved.getMetaGraphsBuilder(0).getGraphDefBuilder();
        NodeDef.Builder call = findNode(
                graph.getNodeBuilderList(), saved.getMetaGraphs(0).getSaverDef().getRestoreOpName());
        findNode(graph.getNodeBuilderList(), call.getInput(1))
                .putAttr("shape", Attrs.of(Shape.of(new long[] {unusedElementCount})));
        NodeDef.Builder keys = graph.getLibraryBuilder().getFunctionBuilderList().stream()
                .filter(function -> function.getSignature()
                        .getName()
                        .equals(call.getAttrOrThrow("f").getFunc().getName()))
                .map(function -> findNode(function.getNodeDefBuilderList(), "RestoreV2/tensor_names"))
                .findFirst()
                .orElseThrow();
        AttrValue.Builder value = keys.getAttrOrThrow("value").toBuilder();
        value.getTensorBuilder().setStringVal(0, ByteString.copyFromUtf8("missing"));
        keys.putAttr("value", value.build());
        Files.write(model.resolve("saved_model.pb"), saved.build().toByteArray());
        return model;
    }

    private static NodeDef.Builder findNode(List<NodeDef.Builder> nodes, String name) {
        return nodes.stream()
                .filter(node -> node.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static void assertCorrupt(Path model) {
        assertThatThrownBy(() -> Model.load(model))
                .isInstanceOfSatisfying(
                        TenonException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.CORRUPT_FILE));
    }

    @Test
    void largeUnusedVariablesAreNotRead() throws IOException {
        Path path = writeModel(1 << 22);
        for (boolean rewrites : new boolean[] {true, false}) {
            try (Model model = Model.load(path, LoadOptions.defaults().withRewrites(rewrites))) {
                DIGITS.firstCall().assertMatches(DIGITS.firstCall().run(model));
            }
        }
    }

    @Test
    void aSmallCheckpointIsReadCompletely() throws IOException {
        assertCorrupt(writeModel(10));
    }

    @Test
    void damageToAUsedVariableIsStillReported() throws IOException {
        Path model = writeModel(1 << 22);
        Path data = model.resolve("variables/variables.data-00000-of-00001");
        Files.write(data, new byte[(int) Files.size(data)]);
        assertCorrupt(model);
    }
}
