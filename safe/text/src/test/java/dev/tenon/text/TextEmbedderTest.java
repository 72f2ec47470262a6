package dev.tenon.text;

import static dev.tenon.text.Fixtures.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.text.Fixtures.Expected;
import java.io.IOException;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextEmbedderTest {
    private static final String MODEL = "v4_bert_mean";
    private static final Expected EXPECTED = Expected.of(MODEL);

    @Test
    void reportsWhichTextsWereTruncated() {
        try (TextEmbedder embedder = TextEmbedder.load(Fixtures.getModel(MODEL))) {
            assertThat(embedder.embedWithTokenCounts(List.of("", "a ".repeat(46), "a ".repeat(47)))
                            .tokenCounts())
                    .containsExactly(new TokenCount(2, false), new TokenCount(48, false), new TokenCount(48, true));
        }
    }

    @Test
    void givesTheSameVectorsInAWorkerProcess() {
        try (TextEmbedder embedder = TextEmbedder.load(
                Fixtures.getModel(MODEL), LoadOptions.defaults().withProcessIsolation(true))) {
            assertClose(embedder.embed(EXPECTED.texts()), EXPECTED.embeddings());
        }
    }

    @Test
    void aTextPastTheLimitOfPreparedPlansRunsPacked(@TempDir Path parent) throws IOException {
        // The model is causal, so its first tokens' vectors don't depend on the later ones.
        Path directory = Fixtures.copyModel("v5_qwen3_window", parent);
        Fixtures.setKey(directory.resolve("config.json"), "max_position_embeddings", "2000");
        Expected expected = Expected.of("v5_qwen3_window");
        long[] row = expected.inputs().get("input_ids")[0];
        try (Model model = Model.load(directory, LoadOptions.defaults().withInt8(true))) {
            Tensor hidden = model.run(Map.of("input_ids", Tensor.of(Arrays.copyOf(row, 1500), 1, 1500)))
                    .get("last_hidden_state");
            assertClose(
                    Arrays.copyOf(hidden.toFloatArray(), row.length * 16),
                    Arrays.copyOf(expected.outputs().get("last_hidden_state"), row.length * 16));
        }
    }

    @Test
    void embedsNoTexts() {
        try (TextEmbedder embedder = TextEmbedder.load(Fixtures.getModel(MODEL))) {
            assertThat(embedder.embed(List.of()).shape()).containsExactly(0, 16);
        }
    }

    @Test
    void namesTheIndexOfANullText() {
        try (TextEmbedder embedder = TextEmbedder.load(Fixtures.getModel(MODEL))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> embedder.embed(Arrays.asList("a", null)))
                    .withMessageContaining("texts[1]");
        }
    }

    @Test
    void givesZerosForATextWithoutTokens(@TempDir Path parent) throws IOException {
        Path directory = Fixtures.copyModel("v5_qwen3_bidirectional", parent);
        Fixtures.setKey(directory.resolve("tokenizer.json"), "post_processor", "null");
        // The template that was removed appended this token.
        Expected expected = Expected.of("v5_qwen3_bidirectional");
        String text = expected.texts().getFirst() + "</s>";
        try (TextEmbedder embedder = TextEmbedder.load(directory)) {
            float[] vector = expected.embeddings()[0];
            assertClose(embedder.embed(List.of(text, "", text)), new float[][] {vector, new float[16], vector});
        }
    }

    @Test
    void concurrentCallersOfAnySizeGetTheirOwnVectors() throws Exception {
        try (TextEmbedder embedder = TextEmbedder.load(Fixtures.getModel(MODEL));
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<?>> calls = new ArrayList<>();
            for (int seed = 0; seed < 200; seed++) {
                int[] indices = new Random(seed)
                        .ints(
                                seed % 100 == 0 ? 2000 : 1 + seed % 5,
                                0,
                                EXPECTED.texts().size())
                        .toArray();
                calls.add(threads.submit(() -> assertClose(
                        embedder.embed(IntStream.of(indices)
                                .mapToObj(EXPECTED.texts()::get)
                                .toList()),
                        IntStream.of(indices)
                                .mapToObj(index -> EXPECTED.embeddings()[index])
                                .toArray(float[][]::new))));
            }
            for (Future<?> call : calls) {
                call.get();
            }
        }
    }

    @Test
    void aCallThatSpansBatchesFinishesAfterClose() {
        int modelCount = Tenon.usage().openModels();
        TextEmbedder embedder = TextEmbedder.load(Fixtures.getModel(MODEL));
        List<String> closingTexts = new AbstractList<>() {
            @Override
            public String get(int index) {
                embedder.close();
                return EXPECTED.texts().getFirst();
            }

            @Override
            public int size() {
                return 1000;
            }
        };
        assertClose(embedder.embedWithTokenCounts(closingTexts).getVector(999), EXPECTED.embeddings()[0]);
        assertThat(Tenon.usage().openModels()).isEqualTo(modelCount);
        assertThatIllegalStateException().isThrownBy(() -> embedder.embed("a")).withMessageContaining("TextEmbedder");
    }

    @Test
    void anInterruptCancelsACall() {
        try (TextEmbedder embedder = TextEmbedder.load(Fixtures.getModel(MODEL))) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> embedder.embed("a"))
                    .isInstanceOfSatisfying(
                            TenonException.class,
                            error -> assertThat(error.code()).isEqualTo(ErrorCode.CANCELLED));
            assertThat(Thread.interrupted()).isTrue();
            assertClose(embedder.embed(EXPECTED.texts()), EXPECTED.embeddings());
        }
    }
}
