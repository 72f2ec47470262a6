package dev.tenon.torch;

import static dev.tenon.torch.EditedExport.GRAPH;
import static dev.tenon.torch.EditedExport.WEIGHTS;
import static dev.tenon.torch.ExportInputsTest.exported;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.ErrorCode;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.Soak;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Exports that are unusual, can't run here, or are damaged. */
class ExportFilesTest {
    private static final CorpusCase MLP = Corpus.torch("export_mlp");

    @TempDir
    Path directory;

    @Test
    void everyUnknownOperatorIsListedAtLoad() {
        assertRefused(
                Corpus.path("exported_refused/custom_operators.pt2"),
                ErrorCode.UNSUPPORTED_OPERATION,
                "[shop::price, shop::tax]. LoadOptions.withOpLibraries");
    }

    @Test
    void randomnessLeftByTrainingModeIsExplained() {
        assertRefused(
                Corpus.path("exported_refused/random_in_training.pt2"),
                ErrorCode.UNSUPPORTED_OPERATION,
                "training mode",
                "aten::randn_like",
                "model.eval()");
    }

    @Test
    void weightsWithoutValuesAreExplained() {
        assertRefused(Corpus.path("exported_refused/meta_weights.pt2"), ErrorCode.UNSUPPORTED_OPERATION, "meta device");
    }

    @Test
    void anUnknownSchemaVersionIsNamedWhetherOrNotTheRestParses() throws IOException {
        EditedExport next = new EditedExport(MLP.model()).replace(GRAPH, "\"major\": 8", "\"major\": 9");
        assertRefused(next.writeIn(directory), ErrorCode.UNSUPPORTED_FORMAT, "schema version 9.15");
        next.replace(GRAPH, "\"nodes\"", "\"steps\"");
        assertRefused(next.writeIn(directory), ErrorCode.UNSUPPORTED_FORMAT, "schema version 9.15");
    }

    @Test
    void aLaterMinorVersionWithNewFieldsRuns() throws IOException {
        assertRuns(
                MLP,
                new EditedExport(MLP.model())
                        .replace(GRAPH, "\"minor\": 15", "\"minor\": 20")
                        .replace(GRAPH, "\"target\"", "\"name\": [{}], \"target\""));
    }

    @Test
    void anAotInductorPackageIsNamed() throws IOException {
        EditedExport compiled = new EditedExport(MLP.model()).put("model/data/aotinductor/model/code.so", new byte[4]);
        compiled.remove(GRAPH);
        assertRefused(compiled.writeIn(directory), ErrorCode.UNSUPPORTED_FORMAT, "AOTInductor");
    }

    @Test
    void pickledWeightsAreNotRead() throws IOException {
        EditedExport old = new EditedExport(MLP.model()).put("model/data/weights/model.pt", new byte[4]);
        assertRefused(old.writeIn(directory), ErrorCode.UNSUPPORTED_FORMAT, "pickled");
    }

    @Test
    void aModelSavedOnAGpuRunsOnTheCpu() throws IOException {
        String cpu = "{\"type\": \"cpu\", \"index\": null}";
        String cuda = "{\"type\": \"cuda\", \"index\": 0}";
        CorpusCase arguments = exported("arguments");
        assertRuns(arguments, new EditedExport(arguments.model()).replace(GRAPH, cpu, cuda));
        assertRuns(MLP, new EditedExport(MLP.model()).replace(GRAPH, cpu, cuda).replace(WEIGHTS, cpu, cuda));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            weights | "use_pickle": false     | "use_pickle": true            | UNSUPPORTED_OPERATION | needs Python
            weights | {"as_int": 16}          | {"as_int": 4000000000000}     | CORRUPT_FILE          | claims more
            weights | {"as_int": 1}           | {"as_int": -1}                | CORRUPT_FILE          | claims more
            weights | weight_0                | ../../weight_0                | CORRUPT_FILE          | lacks the entry
            weights | "dtype": 7              | "dtype": 99                   | UNSUPPORTED_OPERATION | dtype number 99
            graph   | "0.weight"              | "other"                       | CORRUPT_FILE          | lacks the weight
            graph   | "nodes": [              | "nodes": [null,               | CORRUPT_FILE          | malformed
            graph   | "name": "bias"          | "name": "offset"              | UNSUPPORTED_OPERATION | no argument
            graph   | {"as_int": 1}, "kind"   | {"as_string": "a"}, "kind"    | UNSUPPORTED_OPERATION | takes int
            graph   | {"name": "relu"}}], "m  | {"name": "other"}}], "m       | CORRUPT_FILE          | never computed
            """)
    void damageIsNamed(String entry, String from, String to, ErrorCode code, String message) throws IOException {
        EditedExport damaged = new EditedExport(MLP.model()).replace(entry.equals("graph") ? GRAPH : WEIGHTS, from, to);
        assertRefused(damaged.writeIn(directory), code, message);
    }

    @Test
    void nestingAndValuesPastTheLimitsAreRefused() throws IOException {
        String nested = "{\"graph_module\": {\"graph\": " + "{\"inputs\": [{\"as_graph\": {\"graph\": ".repeat(100_000);
        assertRefused(
                new EditedExport(MLP.model()).put(GRAPH, nested.getBytes(UTF_8)).writeIn(directory),
                ErrorCode.CORRUPT_FILE,
                "nested too deep");
        EditedExport many = new EditedExport(MLP.model())
                .replace(GRAPH, "\"guards_code\": [", "\"guards_code\": [" + "null,".repeat(10_000_000) + "null");
        assertRefused(many.writeIn(directory), ErrorCode.RESOURCE_EXHAUSTED, "10000000 values");
    }

    /** The weight is a view of the last bytes of an entry that is larger than the heap, or than a Java array. */
    @Test
    @Tag("soak")
    void weightsNeverLieOnTheHeap() throws IOException {
        int mebibytes = Soak.rounds(128, 4200);
        String entry = "model/data/weights/weight_0";
        String start = "\"strides\": [{\"as_int\": 8}, {\"as_int\": 1}], \"storage_offset\": {\"as_int\": ";
        EditedExport export = new EditedExport(MLP.model());
        export.replace(WEIGHTS, start + 0, start + ((long) mebibytes << 18));
        Path file = export.writeIn(directory, Map.of(entry, mebibytes));
        ChildJvm.of(ExportFilesTest.class)
                .flags("-Xmx32m")
                .arguments(file.toString())
                .run()
                .assertSuccess();
    }

    public static void main(String[] arguments) {
        try (Model model = Model.load(Path.of(arguments[0]))) {
            MLP.firstCall().assertMatches(MLP.firstCall().run(model));
        }
    }

    private void assertRuns(CorpusCase subject, EditedExport export) throws IOException {
        try (Model model = Model.load(export.writeIn(directory))) {
            subject.firstCall().assertMatches(subject.firstCall().run(model));
        }
    }

    private static void assertRefused(Path file, ErrorCode code, String... parts) {
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> Model.load(file).close())
                .withMessageContainingAll(parts)
                .withMessageContaining(file.getFileName().toString())
                .satisfies(e -> assertThat(e.code()).isEqualTo(code));
    }
}
