package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tenon.DType;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.io.Npy;
import dev.tenon.io.Npz;
import dev.tenon.io.SafeTensors;
import dev.tenon.io.TensorJson;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest {
    private static final CorpusCase DIGITS = Corpus.tensorflow("digits_mlp");
    private static final CorpusCase MLP = Corpus.torch("export_mlp");

    @TempDir
    Path directory;

    private String stdin = "";
    private boolean interactive;

    private record Ran(int exitCode, String stdout, String stderr) {
        String succeeded() {
            assertThat(exitCode).as("%s", this).isZero();
            assertThat(stderr).isEmpty();
            return stdout;
        }
    }

    @Test
    void inspectListsFunctionsParametersAndOperations() {
        assertThat(tenon("inspect", Corpus.tensorflow("several_signatures").model())
                        .succeeded())
                .contains("saved_model", "Function embed", "Function nearest", "Parameters", "MatMul");
    }

    @Test
    void inspectPrintsOnlyJsonWhenAsked() {
        JsonObject json = JsonParser.parseString(
                        tenon("inspect", "--json", MLP.model()).succeeded())
                .getAsJsonObject();
        long width = MLP.firstCall().inputs().get("input").dim(1);
        assertThat(json.get("format").getAsString()).isEqualTo("pt2");
        assertThat(json.get("parameters").getAsLong()).isPositive();
        assertThat(json.getAsJsonObject("operations").keySet()).anyMatch(op -> op.contains("linear"));
        assertThat(json.getAsJsonArray("functions").get(0).getAsJsonObject().get("inputs"))
                .isEqualTo(JsonParser.parseString(
                        "[{name: input, dtype: float32, shape: [-1, " + width + "], kind: tensor, optional: false}]"));
    }

    @Test
    void runTakesEveryKindOfInputWhateverItsName() throws IOException {
        Map<String, Tensor> inputs = MLP.firstCall().inputs();
        Npz.write(directory.resolve("a"), inputs);
        Npz.write(directory.resolve("positional"), Map.of("arr_0", inputs.get("input")));
        SafeTensors.write(directory.resolve("b=c"), inputs);
        Npy.write(directory.resolve("d"), inputs.get("input"));
        stdin = TensorJson.write(inputs);
        String bare = stdin.substring(stdin.indexOf('['), stdin.length() - 1);
        Files.writeString(directory.resolve("e"), "\ufeff" + bare.replace("],", "],\r\n"));
        List<Object> sources = List.of(
                directory.resolve("a"),
                directory.resolve("positional"),
                directory.resolve("b=c"),
                directory.resolve("d"),
                "input=" + directory.resolve("d"),
                directory.resolve("e"),
                "input=" + directory.resolve("e"),
                MLP.directory().resolve("inputs"),
                "-",
                stdin,
                "input=" + bare);
        for (Object source : sources) {
            MLP.firstCall().assertMatches(parse(tenon("run", MLP.model(), "-i", source)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a,b\r\n1,2\r\n", "\ufeff1.5;2\n", "\"a\",\"b\"\n1,2", "1\t2", "age\n31\n", ",a\n0,1"})
    void runSaysThatACsvFileIsNotAnInputFormat(String content) throws IOException {
        Ran ran = tenon("run", MLP.model(), "-i", Files.writeString(directory.resolve("rows.csv"), content));
        assertThat(ran.exitCode()).isEqualTo(Main.BAD_ARGUMENT);
        assertThat(ran.stderr())
                .contains("rows.csv is CSV or other delimited text")
                .doesNotContain("Invalid JSON");
    }

    @Test
    void runSavesEveryKindOfOutput() throws IOException {
        for (String name : List.of("a.npz", "a.safetensors", "a.npy", "a.json")) {
            assertThat(tenon("run", MLP.model(), "-i", MLP.directory().resolve("inputs"), "-o", directory.resolve(name))
                            .succeeded())
                    .isEmpty();
        }
        Map<String, Tensor> saved = Npz.read(directory.resolve("a.npz"));
        MLP.firstCall().assertMatches(Outputs.of(saved));
        assertThat(SafeTensors.read(directory.resolve("a.safetensors"))).isEqualTo(saved);
        assertThat(Npy.read(directory.resolve("a.npy"))).isEqualTo(saved.get("output"));
        assertThat(Files.readString(directory.resolve("a.json"))).isEqualToIgnoringNewLines(TensorJson.write(saved));
    }

    @Test
    void castsOnlyWhenAsked() {
        Path wide = directory.resolve("wide.npy");
        Npy.write(wide, MLP.firstCall().inputs().get("input").cast(DType.FLOAT64));
        assertThat(tenon("run", MLP.model(), "-i", wide).stderr()).contains("float32, but got float64", "--cast");
        MLP.firstCall().assertMatches(parse(tenon("run", MLP.model(), "-i", wide, "--cast")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tensorflow/dtypes",
                "tensorflow/binary_strings",
                "tensorflow/ranking",
                "tensorflow/sparse_input",
                "torch/python_values",
                "torch/tensor_list",
                "torch/dict_in_dict_out",
                "torch/export_keywords"
            })
    void verifyAcceptsPythonsOutputsAsNpyAndAsJson(String name) {
        CorpusCase subject = CorpusCase.read(Corpus.path(name));
        Path model = subject.model();
        assertThat(tenon("verify", model, "-i", Corpus.path(name + "/inputs"), "-e", Corpus.path(name + "/expected"))
                        .succeeded())
                .contains("Match: the worst difference is")
                .doesNotContain("skipped");
        stdin = TensorJson.write(subject.firstCall().inputs());
        tenon(
                        "verify",
                        model,
                        "-i",
                        "-",
                        "-e",
                        TensorJson.write(subject.firstCall().expected()))
                .succeeded();
    }

    @Test
    void verifyReportsTheWorstDifference() {
        Tensor right = MLP.firstCall().expected().get("output");
        float[] values = right.toFloatArray();
        values[0] += 0.01f;
        values[(int) right.dim(1) + 1] += 0.5f;
        Npy.write(directory.resolve("output.npy"), Tensor.of(values, right.shape()));
        Npy.write(directory.resolve("outpot.npy"), right);
        Ran ran = tenon("verify", MLP.model(), "-i", MLP.directory().resolve("inputs"), "-e", directory);
        assertThat(ran.exitCode()).isEqualTo(1);
        assertThat(ran.stdout())
                .contains("2 of " + values.length + " values differ; worst 0.500 at [1, 1]", "did you mean 'output'");
    }

    @Test
    void differencesInIntegersNaNAndShapeAreNeverTolerated() {
        assertThat(Difference.between(Tensor.scalar(Long.MAX_VALUE), Tensor.scalar(Long.MAX_VALUE - 1), 1, 1))
                .matches(difference -> !difference.matches() && difference.largest() == 1);
        assertThat(Difference.between(Tensor.scalar(Float.NaN), Tensor.scalar(0f), 1, 1)
                        .matches())
                .isFalse();
        assertThat(Difference.between(Tensor.scalar(0f), Tensor.of(new float[1]), 1, 1)
                        .description())
                .isEqualTo("is float32[], expected float32[1]");
    }

    @Test
    void benchReportsAndDrawsABarOnlyOnATerminal() {
        assertThat(tenon("bench", DIGITS.model(), "--time=0.1", "--warmup=0", "--batch=3", "--callers=2")
                        .succeeded())
                .contains("float32[3, 64] (generated)", "Plan", "p50", "p99", "calls/s");
        interactive = true;
        Ran ran = tenon("bench", MLP.model(), "--time=0.1", "--warmup=0", "--tune");
        assertThat(ran.stderr()).contains("\rMeasuring  [").endsWith("\r");
        assertThat(ran.stdout()).contains("tried").doesNotContain("\r");
    }

    @Test
    void doctorStartsBothRuntimes() {
        assertThat(tenon("doctor").succeeded()).contains("2.18", "2.10", "Cache", "Nothing to fix");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "inspcet | 2 | Did you mean: tenon inspect",
                "run | 2 | MODEL",
                "inspect @absent | 3 | no such file",
                "inspect @refused/state_dict.pt | 3 | torch.export.save",
                "run @torch/export_mlp/model.pt2 | 2 | missing input 'input'",
                "run @torch/export_mlp/model.pt2 -i inptu=[1] | 2 | did you mean 'input'",
                "run @torch/export_mlp/model.pt2 -i input=[[1,2]] | 2 | but got float32[1, 2]",
                "run @torch/export_mlp/model.pt2 -i input=[1, | 2 | invalid JSON",
                "run @torch/export_mlp/model.pt2 -i absent.npy | 2 | no such file: absent.npy",
                "run @torch/export_mlp/model.pt2 -i input=1 -i input=2 | 2 | given twice",
                "run @torch/export_mlp/model.pt2 -o results.csv | 2 | .npz",
                "run @torch/export_mlp/model.pt2 --tags a | 2 | --tags is for a SavedModel",
                "run @torch/raises/model.pt -i @torch/raises/call2/inputs | 3 | x must not be negative",
                "run @torch/slow_loop/model.pt -i @torch/slow_loop/call2/inputs --timeout 0.1 | 3 | time",
                "verify @torch/export_mlp/model.pt2 -i @torch/export_mlp/inputs -e {} | 2 | no tensors",
                "bench @torch/lstm/model.pt | 2 | --input",
                "bench @torch/lstm/model.pt --time soon | 2 | number of seconds"
            })
    void aMistakeGetsAShortMessage(String line, int exitCode, String words) {
        Ran ran = tenon(Stream.of(line.split(" "))
                .map(word -> word.startsWith("@") ? Corpus.path(word.substring(1)) : word)
                .toArray());
        assertThat(ran.exitCode()).as("%s", ran).isEqualTo(exitCode);
        assertThat(ran.stdout()).isEmpty();
        assertThat(ran.stderr()).startsWith("tenon: ").contains(words).doesNotContain("\tat ", "Exception in");
        assertThat(ran.stderr().lines()).hasSizeLessThan(6);
    }

    @Test
    void namesTheEncodingOfJsonThatIsNotUtf8() throws IOException {
        Path file = Files.writeString(directory.resolve("a.json"), "[[1]]", UTF_16);
        assertThat(tenon("run", MLP.model(), "-i", file).stderr()).contains("save JSON as UTF-8");
    }

    @Test
    void namesFromAModelCannotActOnATerminal() throws IOException {
        // The same number of bytes, so that the protocol buffer stays valid.
        String graph = Files.readString(Corpus.path("tensorflow/sparse_input/model/saved_model.pb"), ISO_8859_1);
        Files.writeString(
                directory.resolve("saved_model.pb"),
                graph.replace("serving_default", "\u001b[2J\u00c2\u009b\r\u0007default"),
                ISO_8859_1);
        for (Ran ran :
                List.of(tenon("inspect", directory), tenon("inspect", directory, "--json"), tenon("run", directory))) {
            assertThat(ran.stdout() + ran.stderr()).contains("\\u001b[2J").doesNotContainPattern("[\\p{Cc}&&[^\\n]]");
        }
    }

    private static Outputs parse(Ran ran) {
        return Outputs.of(TensorJson.read(ran.succeeded(), List.of(new TensorSpec("output", DType.FLOAT32, null)))
                .tensors());
    }

    private Ran tenon(Object... arguments) {
        StringWriter stdout = new StringWriter();
        StringWriter stderr = new StringWriter();
        Terminal terminal = new Terminal(
                new ByteArrayInputStream(stdin.getBytes(UTF_8)),
                new PrintWriter(stdout),
                new PrintWriter(stderr),
                interactive);
        int exitCode =
                Main.run(terminal, Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Ran(exitCode, stdout.toString(), stderr.toString());
    }
}
