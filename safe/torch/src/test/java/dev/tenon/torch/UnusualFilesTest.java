package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files from a GPU, from other PyTorch releases, or with gradients or several programs. */
class UnusualFilesTest {
    private static final String DEVICE = "torch.device(\"cuda:0\")";

    @TempDir
    Path directory;

    static List<CorpusCase> listCases() {
        return Corpus.cases("torch_files");
    }

    @ParameterizedTest
    @MethodSource("listCases")
    void matchesPython(CorpusCase testCase) {
        CorpusRunner.check(testCase, LoadOptions.defaults());
        CorpusRunner.check(testCase, LoadOptions.defaults().withRewrites(false));
    }

    @Test
    void eachProgramOfAnArchiveIsAFunction() {
        try (Model model = readCase("pt2_two_programs").load()) {
            assertThat(model.functions()).map(ModelFunction::name).containsExactlyInAnyOrder("encoder", "decoder");
        }
    }

    @Test
    void gradientsAreComputedOnAnyThreadAndWithATimeout() {
        CorpusCase testCase = readCase("autograd_inside");
        try (Model model = testCase.load()) {
            testCase.firstCall()
                    .assertMatches(model.runAsync(testCase.firstCall().inputs()).join());
            assertThat(model.defaultFunction().changesState()).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "torch.device(\"mps\"), pin_memory=True",
                "torch.device(torch.format(\"cuda:{}\", torch.dim(x))), pin_memory=False",
                "ops.prim.device(torch.cuda(x)), pin_memory=False"
            })
    void otherWaysToNameAGpuRunOnTheCpu(String device) throws IOException {
        CorpusCase testCase = readCase("cuda_traced");
        Path file = new EditedExport(testCase.model())
                .replaceInAny(DEVICE + ", pin_memory=False", device)
                .writeIn(directory);
        try (Model model = Model.load(file)) {
            testCase.firstCall().assertMatches(testCase.firstCall().run(model));
        }
    }

    @Test
    void anOperatorFromANewerPyTorchFailsTheLoadIfItIsReachable() throws IOException {
        Path file = new EditedExport(readCase("upsample_scripted_by_2_14").model())
                .replaceInAny("torch.upsample_nearest2d(", "torch.upsample_newer2d(")
                .replaceInAny("torch.upsample_bilinear2d(", "torch.upsample_newer2d(")
                .writeIn(directory);
        assertRefused(file, ErrorCode.UNSUPPORTED_OPERATION, "aten::upsample_newer2d", "newer PyTorch");
    }

    @ParameterizedTest
    @CsvSource({
        "optimized_for_inference.pt, torch.jit.optimize_for_inference, save the module before that call",
        "exported_by_2_8.pt2, PyTorch 2.8 and older, torch.export.save"
    })
    void aFileThatCannotRunGivesTheCauseAndTheRemedy(String name, String cause, String remedy) {
        assertRefused(Corpus.path("torch_files/" + name), ErrorCode.UNSUPPORTED_FORMAT, cause, remedy);
    }

    @Test
    void aGuardThatCannotBeEvaluatedFailsTheLoad() throws IOException {
        String guard = "eval_is_non_overlapping_and_dense([2, 3], [3, 1]) == 1";
        assertRefused(exportWithGuard(guard), ErrorCode.UNSUPPORTED_OPERATION, "can't evaluate its guard " + guard);
    }

    /** The input is float32[rows, 8]. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            L['input'].stride()[0] + L['input'].storage_offset() > L['input'].size()[0] | 7 | 8
            (5 if L['flat_args'][0].size()[0] > 3 else 2) == 5                          | 4 | 3
            L['input'].size()[0] == 3 or 6 % (L['input'].size()[0] - 3) == 0            | 3 | 7
            6 // (L['input'].size()[0] - 3) != 5                                        | 4 | 3
            math.ceil(math.log2(L['input'].size()[0])) < min(4, math.inf)               | 8 | 9
            round(L['input'].size()[0] / 3, 1) == 1.3                                   | 4 | 5
            """)
    void guardsHavePythonsMeaning(String guard, long validRows, long invalidRows) throws IOException {
        try (Model model = Model.load(exportWithGuard(guard))) {
            assertThat(model.run(Map.of("input", Tensor.zeros(DType.FLOAT32, validRows, 8)))
                            .single()
                            .dim(0))
                    .isEqualTo(validRows);
            assertThatExceptionOfType(IllegalArgumentException.class)
                    .isThrownBy(() -> model.run(Map.of("input", Tensor.zeros(DType.FLOAT32, invalidRows, 8)))
                            .single())
                    .withMessageContaining("exported only for inputs where");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFlagThatCannotAffectAnOutputIsNotState(boolean rewrites) {
        LoadOptions options = LoadOptions.defaults().withRewrites(rewrites);
        try (Model model = Model.load(Corpus.path("torch_files/has_warned.pt"), options)) {
            assertThat(model.defaultFunction().changesState()).isFalse();
        }
    }

    @Test
    void aFlagThatAffectsAnOutputIsState() throws IOException {
        Path file = new EditedExport(Corpus.path("torch_files/has_warned.pt"))
                .replaceInAny("return (conv).forward(x, )", "return torch.add(x, int(_has_warned))")
                .writeIn(directory);
        try (Model model = Model.load(file)) {
            assertThat(model.defaultFunction().changesState()).isTrue();
            assertThat(model.run(Map.of("x", Tensor.scalar(5f))).single().getFloat())
                    .isEqualTo(5f);
            assertThat(model.run(Map.of("x", Tensor.scalar(5f))).single().getFloat())
                    .isEqualTo(6f);
        }
    }

    private Path exportWithGuard(String guard) throws IOException {
        return new EditedExport(Corpus.torch("export_mlp").model())
                .replace(EditedExport.GRAPH, "\"guards_code\": [", "\"guards_code\": [\"" + guard + "\"")
                .writeIn(directory);
    }

    private static CorpusCase readCase(String name) {
        return CorpusCase.read(Corpus.path("torch_files/" + name));
    }

    private static void assertRefused(Path file, ErrorCode code, String... parts) {
        assertThatExceptionOfType(TenonException.class)
                .isThrownBy(() -> Model.load(file).close())
                .withMessageContainingAll(parts)
                .satisfies(e -> assertThat(e.code()).isEqualTo(code));
    }
}
