package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Corpus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TorchScriptFailuresTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theCauseComesFirstAndThenTheModelsOwnLine(boolean rewrites) {
        try (Model model = Corpus.torch("raises").load(LoadOptions.defaults().withRewrites(rewrites))) {
            List<String> raised = failure(model, Map.of("x", Tensor.of(new float[] {-1, 0, 0}, 1, 3)));
            List<String> inOperator = failure(model, Map.of("x", Tensor.zeros(DType.FLOAT32, 2, 4)));

            assertThat(raised).hasSize(2);
            assertThat(raised.get(0)).endsWith("ValueError: x must not be negative");
            assertThat(raised.get(1)).matches("  at .*make_torch.py:\\d+: raise ValueError\\(.*");
            assertThat(inOperator).hasSize(2);
            assertThat(inOperator.get(0)).endsWith("mat1 and mat2 shapes cannot be multiplied (2x4 and 3x1)");
            assertThat(inOperator.get(1)).endsWith(": return x.sqrt() @ torch.ones(3, 1)");
        }
    }

    @Test
    void aTracedModelNamesItsAuthorsFileAndNotTorchsOwn() {
        try (Model model = Corpus.torch("digits_mlp").load()) {
            List<String> lines = failure(model, Map.of("pixels", Tensor.zeros(DType.FLOAT32, 500, 63)));

            assertThat(lines.get(0)).endsWith("mat1 and mat2 shapes cannot be multiplied (500x63 and 64x32)");
            assertThat(lines.get(1)).matches("  at .*make_torch.py:\\d+");
        }
    }

    @Test
    void listsEveryUnknownOperator() throws IOException {
        byte[] archive = withCode(
                Corpus.torch("mutates_input").model(),
                code -> code.replace("torch.relu_(", "ops.vision.crop(").replace("torch.sum(", "torch.total("));

        TenonException failure = catchThrowableOfType(TenonException.class, () -> Model.load(archive));

        assertThat(failure.code()).isEqualTo(ErrorCode.UNSUPPORTED_OPERATION);
        assertThat(failure).hasMessageContainingAll("[aten::total, vision::crop]", "withOpLibraries");
    }

    @Test
    void codeThatDoesNotParseIsACorruptFile() throws IOException {
        byte[] archive = withCode(Corpus.torch("mutates_input").model(), code -> code.replace("return", "return )"));

        assertThat(catchThrowableOfType(TenonException.class, () -> Model.load(archive))
                        .code())
                .isEqualTo(ErrorCode.CORRUPT_FILE);
    }

    @Test
    void divisionsThatWouldEndTheProcessAreErrorsAndNothingIsPrinted() {
        ChildJvm.Exit exit = ChildJvm.of(FatalDivisions.class).run().assertSuccess();

        assertThat(exit.stdout()).isEmpty();
        assertThat(exit.stderr()).isEmpty();
    }

    /** Each of these ends Python with SIGFPE. */
    static final class FatalDivisions {
        public static void main(String[] args) {
            Tensor lowest = Tensor.scalar(Long.MIN_VALUE);
            Tensor minusOne = Tensor.scalar(-1L);
            for (boolean rewrites : List.of(true, false)) {
                try (Model model =
                        Scripted.named("division").load(LoadOptions.defaults().withRewrites(rewrites))) {
                    for (String method : List.of("forward", "in_place", "floor", "modulo", "both")) {
                        refuses(model, method, lowest, minusOne, "integer overflow");
                    }
                    Tensor ints = Tensor.of(new int[] {5, Integer.MIN_VALUE});
                    refuses(model, "forward", ints, minusOne, "integer overflow");
                    refuses(model, "forward", ints, Tensor.of(new byte[] {1, -1}), "integer overflow");
                    refuses(model, "multiple", lowest, Tensor.scalar(Long.MIN_VALUE + 1), "integer overflow");
                    refuses(model, "modulo", minusOne, Tensor.scalar(0L), "by zero");
                }
            }
            // This one makes libtorch warn that nested tensors are a prototype.
            try (Model model = Scripted.named("nested_encoder").load()) {
                Scripted.named("nested_encoder").firstCall().run(model);
            }
        }

        private static void refuses(Model model, String method, Tensor a, Tensor b, String why) {
            assertThatThrownBy(() -> model.function(method).run(Map.of("a", a, "b", b)))
                    .isInstanceOf(TenonException.class)
                    .hasMessageContaining(why);
        }
    }

    private static List<String> failure(Model model, Map<String, Tensor> inputs) {
        TenonException failure = catchThrowableOfType(TenonException.class, () -> model.run(inputs));
        assertThat(failure.code()).isEqualTo(ErrorCode.EXECUTION_FAILED);
        return failure.getMessage().lines().toList();
    }

    private static byte[] withCode(Path archive, UnaryOperator<String> edit) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipFile zip = new ZipFile(archive.toFile());
                ZipOutputStream out = new ZipOutputStream(bytes)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                byte[] content = zip.getInputStream(entry).readAllBytes();
                if (entry.getName().endsWith(".py")) {
                    content = edit.apply(new String(content, StandardCharsets.UTF_8))
                            .getBytes(StandardCharsets.UTF_8);
                }
                out.putNextEntry(new ZipEntry(entry.getName()));
                out.write(content);
            }
        }
        return bytes.toByteArray();
    }
}
