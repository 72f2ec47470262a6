package dev.tenon.text;

import static dev.tenon.text.Fixtures.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.io.SafeTensors;
import dev.tenon.text.Fixtures.Expected;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Directories as they are really downloaded, and the messages for those that can't be loaded. */
class ModelDirectoryTest {
    private static final String BERT = "v4_bert_mean";

    @TempDir
    Path parent;

    private static void assertRefused(Path directory, ErrorCode code, String... messageParts) {
        int modelCount = Tenon.usage().openModels();
        assertThatThrownBy(() -> TextEmbedder.load(directory))
                .isInstanceOfSatisfying(
                        TenonException.class, error -> assertThat(error.code()).isEqualTo(code))
                .hasMessageContainingAll(messageParts);
        assertThat(Tenon.usage().openModels()).isEqualTo(modelCount);
    }

    private static void assertEmbeds(Path directory, String modelName) {
        try (TextEmbedder embedder = TextEmbedder.load(directory)) {
            assertClose(
                    embedder.embed(Expected.of(modelName).texts()),
                    Expected.of(modelName).embeddings());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"config.json", "model.safetensors", "tokenizer.json", "1_Pooling/config.json"})
    void namesAMissingFile(String name) throws IOException {
        Path directory = Fixtures.copyModel(BERT, parent);
        Files.delete(directory.resolve(name));
        assertRefused(directory, ErrorCode.NOT_FOUND, directory.resolve(name) + ": no such file; download it");
    }

    @Test
    void explainsThatAHubNameIsNotDownloaded() {
        assertRefused(Path.of("sentence-transformers/all-MiniLM-L6-v2"), ErrorCode.NOT_FOUND, "downloads nothing");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            modules.json          | ``                                  | it is empty
            config.json           | {} {}                               | invalid JSON: syntax error at line 1
            tokenizer.json        | // edited                           | invalid JSON: syntax error at line 1
            tokenizer_config.json | {"added_tokens_decoder": {"7": {}}} | 'added_tokens_decoder.7.content' is missing
            """)
    void namesTheFileAndTheCauseOfInvalidJson(String name, String content, String message) throws IOException {
        Path file = Files.writeString(Fixtures.copyModel(BERT, parent).resolve(name), content);
        assertRefused(file.getParent(), ErrorCode.CORRUPT_FILE, file + ": " + message);
    }

    @Test
    void namesAMissingShard() throws IOException {
        Path directory = Fixtures.copyModel("v4_qwen3_rerank", parent);
        Files.delete(directory.resolve("model-00002-of-00003.safetensors"));
        assertRefused(directory, ErrorCode.NOT_FOUND, "model-00002-of-00003.safetensors: no such file");
    }

    @ParameterizedTest
    @ValueSource(strings = {"model.safetensors", "tokenizer.json"})
    void namesAGitLfsPointer(String name) throws IOException {
        Path directory = Fixtures.copyModel(BERT, parent);
        Files.writeString(
                directory.resolve(name),
                "version https://git-lfs.github.com/spec/v1\noid sha256:53aa\nsize 90868376\n");
        assertRefused(directory, ErrorCode.CORRUPT_FILE, name + ": it is a Git LFS pointer", "git lfs pull");
    }

    @Test
    void namesPickledWeights() throws IOException {
        Path directory = Fixtures.copyModel(BERT, parent);
        Files.move(directory.resolve("model.safetensors"), directory.resolve("pytorch_model.bin"));
        assertRefused(
                directory,
                ErrorCode.UNSUPPORTED_FORMAT,
                "pytorch_model.bin: the weights are pickled",
                "save_pretrained");
    }

    @Test
    void namesTruncatedWeights() throws IOException {
        Path file = Fixtures.copyModel(BERT, parent).resolve("model.safetensors");
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 10));
        assertRefused(file.getParent(), ErrorCode.CORRUPT_FILE, "model.safetensors");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            intermediate_size   | 32    | has the shape [24, 16], but config.json requires [32, 16]
            num_hidden_layers   | 3     | lacks the weight 'encoder.layer.2.attention.self.query.weight'
            num_attention_heads | 5     | 'num_attention_heads' is 5, which doesn't divide 16
            hidden_size         | "big" | 'hidden_size' must be an integer
            """)
    void namesAConfigThatContradictsTheWeights(String key, String json, String message) throws IOException {
        Path directory = Fixtures.copyModel(BERT, parent);
        Fixtures.setKey(directory.resolve("config.json"), key, json);
        assertRefused(directory, ErrorCode.CORRUPT_FILE, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            v4_bert_mean        | config.json               | model_type              | "t5"
            v4_bert_mean        | config.json               | position_embedding_type | "relative_key"
            v4_bert_mean        | config.json               | hidden_act              | "mish"
            v4_bert_mean        | config.json               | is_decoder              | true
            v4_bert_mean        | config.json               | auto_map                | {"AutoModel": "custom.Model"}
            v4_bert_mean        | config.json               | quantization_config     | {"bits": 4}
            v4_bert_mean        | config.json               | architectures           | ["BertForQuestionAnswering"]
            v4_bert_mean        | 1_Pooling/config.json     | pooling_mode            | "median"
            v4_qwen3_last_token | config.json               | rope_scaling            | {"rope_type": "yarn"}
            v5_qwen3_window     | config.json               | rope_parameters         | {"rope_type": "linear"}
            v5_bert_modes       | sentence_bert_config.json | transformer_task        | "fill-mask"
            """)
    void namesAnUnsupportedSettingWithTheExportRecipe(String model, String file, String key, String json)
            throws IOException {
        Path directory = Fixtures.copyModel(model, parent);
        Fixtures.setKey(directory.resolve(file), key, json);
        assertRefused(directory, ErrorCode.UNSUPPORTED_OPERATION, file + ": '" + key, "torch.export");
    }

    @Test
    void namesAnUnsupportedModule() throws IOException {
        Path file = Fixtures.copyModel(BERT, parent).resolve("modules.json");
        Files.writeString(file, Files.readString(file).replace("Normalize", "LSTM"));
        assertRefused(file.getParent(), ErrorCode.UNSUPPORTED_OPERATION, "modules.json", "models.LSTM");
    }

    @Test
    void refusesAModuleOutsideTheDirectory() throws IOException {
        Path file = Fixtures.copyModel(BERT, parent).resolve("modules.json");
        Files.writeString(file, Files.readString(file).replace("1_Pooling", "../1_Pooling"));
        assertRefused(file.getParent(), ErrorCode.CORRUPT_FILE, "a path inside the model's directory");
    }

    @Test
    void refusesAModelForAnotherTask() {
        assertThatThrownBy(() -> Reranker.load(Fixtures.getModel(BERT)))
                .hasMessageContaining("ForSequenceClassification");
        assertThatThrownBy(() -> TextClassifier.load(Fixtures.getModel("v5_bert_tag")))
                .hasMessageContaining("ForSequenceClassification");
        assertThatThrownBy(() -> Reranker.load(Fixtures.getModel("v5_bert_classify")))
                .hasMessageContaining("needs one label, not 4");
    }

    @Test
    void loadsTheLayerNormNamesOfConvertedCheckpoints() throws IOException {
        Path file = Fixtures.copyModel(BERT, parent).resolve("model.safetensors");
        Map<String, Tensor> renamed = new HashMap<>();
        SafeTensors.read(file)
                .forEach((name, tensor) -> renamed.put(
                        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"), tensor));
        SafeTensors.write(file, renamed);
        assertEmbeds(file.getParent(), BERT);
    }

    @Test
    void loadsVocabTxtInPlaceOfTokenizerJson() throws IOException {
        Path directory = Fixtures.copyModel(BERT, parent);
        JsonObject vocabulary = JsonParser.parseString(Files.readString(directory.resolve("tokenizer.json")))
                .getAsJsonObject()
                .getAsJsonObject("model")
                .getAsJsonObject("vocab");
        Files.writeString(directory.resolve("vocab.txt"), String.join("\r\n", vocabulary.keySet()) + "\r\n");
        Files.delete(directory.resolve("tokenizer.json"));
        assertEmbeds(directory, BERT);
    }

    @Test
    void loadsTheSymbolicLinksOfAHubCache() throws IOException {
        Path snapshot = parent.resolve("snapshot");
        Path blobs = Fixtures.copyModel(BERT, parent);
        try (Stream<Path> files = Files.walk(blobs)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path link = snapshot.resolve(blobs.relativize(file));
                Files.createDirectories(link.getParent());
                Files.createSymbolicLink(link, file);
            }
        }
        assertEmbeds(snapshot, BERT);
    }

    @Test
    void loadsAZipOfTheDirectory() throws IOException {
        Path zip = parent.resolve("model.zip");
        try (ZipOutputStream stream = new ZipOutputStream(Files.newOutputStream(zip));
                Stream<Path> files = Files.walk(Fixtures.getModel(BERT))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                stream.putNextEntry(new ZipEntry(
                        Fixtures.getModel(BERT).getParent().relativize(file).toString()));
                Files.copy(file, stream);
            }
        }
        assertEmbeds(zip, BERT);
    }

    @Test
    void modelRefusesInputsThatItsWeightsDontCover() {
        try (Model model = Model.load(Fixtures.getModel(BERT))) {
            Tensor ids = Tensor.of(new long[][] {{5, 6, 7}});
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.run(Map.of("input_ids", Tensor.of(new long[][] {{5, 9999}}))))
                    .withMessageContaining("input_ids has the value 9999");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.run(Map.of("input_ids", ids, "token_type_ids", ids)))
                    .withMessageContaining("token_type_ids has the value 5");
            assertThatIllegalArgumentException()
                    .isThrownBy(() ->
                            model.run(Map.of("input_ids", ids, "attention_mask", Tensor.zeros(DType.INT64, 1, 2))))
                    .withMessageContaining("attention_mask has the shape [1, 2]");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.run(Map.of("input_ids", Tensor.zeros(DType.INT64, 1, 51))))
                    .withMessageContaining("1 to 50 tokens");
            Outputs allMasked = model.run(Map.of("input_ids", ids, "attention_mask", Tensor.zeros(DType.INT64, 1, 3)));
            assertThat(allMasked.names()).containsExactly("last_hidden_state", "pooler_output", "sentence_embedding");
        }
    }
}
