package dev.tenon.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.Gson;
import dev.tenon.Model;
import dev.tenon.Tenon;
import dev.tenon.testing.Corpus;
import dev.tenon.text.Reranker;
import dev.tenon.text.TextClassifier;
import dev.tenon.text.TextEmbedder;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingOptions;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.TokenCountBatchingStrategy;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class TenonAutoConfigurationTest {
    private static final Path MODELS = Path.of(System.getProperty("tenon.root"), "safe/text/src/test/fixtures/models");
    private static final String MLP =
            "tenon.models.mlp.path=" + Corpus.torch("export_mlp").model();

    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(TenonAutoConfiguration.class));

    /** The results of sentence-transformers. */
    private record Expected(
            List<String> texts, String query, float[][] embeddings, float[][] documents, float[][] queries) {}

    private static String[] describeTextModel(String name, String type, String fixture) {
        return new String[] {
            "tenon.models." + name + ".type=" + type, "tenon.models." + name + ".path=" + MODELS.resolve(fixture)
        };
    }

    @Test
    void createsABeanForEachModelAndClosesItOnShutdown() {
        int openCount = Tenon.usage().openModels();
        runner.withPropertyValues(MLP, "tenon.models.mlp.rewrites=false", "tenon.models.mlp.threads=1")
                .withPropertyValues(describeTextModel("ranker", "reranker", "v4_bert_rerank"))
                .withPropertyValues(describeTextModel("tone", "classifier", "v4_distilbert_classify"))
                .run(context -> {
                    Model model = context.getBean("mlp", Model.class);
                    Corpus.torch("export_mlp")
                            .firstCall()
                            .assertMatches(model.run(
                                    Corpus.torch("export_mlp").firstCall().inputs()));
                    assertThat(model.defaultFunction().plan().rewrites()).isEmpty();
                    assertThat(context.getBean(Reranker.class).score("a", List.of("b")))
                            .hasSize(1);
                    assertThat(context.getBean(TextClassifier.class).labels()).contains("positive");
                    assertThat(Tenon.usage().openModels()).isEqualTo(openCount + 3);
                });
        assertThat(Tenon.usage().openModels()).isEqualTo(openCount);
    }

    @Test
    void loadsADirectoryFromTheClassPath() throws IOException {
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {MODELS.toUri().toURL()}, getClass().getClassLoader())) {
            Thread thread = Thread.currentThread();
            ClassLoader previous = thread.getContextClassLoader();
            thread.setContextClassLoader(loader);
            try {
                runner.withPropertyValues(
                                "tenon.models.search.type=embedder", "tenon.models.search.path=classpath:/v4_bert_mean")
                        .run(context -> assertThat(
                                        context.getBean(TextEmbedder.class).embed("a"))
                                .hasSize(16));
            } finally {
                thread.setContextClassLoader(previous);
            }
        }
    }

    @Test
    void anEmbedderIsAlsoSpringAisEmbeddingModel() throws IOException {
        Expected expected =
                new Gson().fromJson(Files.readString(MODELS.resolve("v5_bert_modes/expected.json")), Expected.class);
        runner.withPropertyValues(describeTextModel("search", "embedder", "v5_bert_modes"))
                .run(context -> {
                    EmbeddingModel model = context.getBean(EmbeddingModel.class);
                    List<Document> documents =
                            expected.texts().stream().map(Document::new).toList();
                    assertThat(model.dimensions()).isEqualTo(32);
                    assertThat(model.embed(expected.texts()).get(1))
                            .containsExactly(expected.embeddings()[1], within(1e-4f));
                    assertThat(model.embed(expected.query())).containsExactly(expected.queries()[0], within(1e-4f));
                    assertThat(model.embed(documents.get(2))).containsExactly(expected.documents()[2], within(1e-4f));
                    assertThat(model.embed(documents, null, new TokenCountBatchingStrategy())
                                    .get(3))
                            .containsExactly(expected.documents()[3], within(1e-4f));
                    assertThat(model.embedForResponse(List.of("a a a"))
                                    .getMetadata()
                                    .getUsage()
                                    .getPromptTokens())
                            .isEqualTo(5);
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> model.call(new EmbeddingRequest(
                                    List.of("a"),
                                    EmbeddingOptions.builder().dimensions(8).build())))
                            .withMessageContaining("8 dimensions");
                });
    }

    @ParameterizedTest
    @CsvSource({
        "tenon.models.mlp.threds=2,         tenon.models.mlp.threds",
        "tenon.models.mlp.threads=many,     tenon.models.mlp.threads",
        "tenon.models.mlp.threads=-1,       tenon.models.mlp.threads",
        "tenon.models.mlp.outputs=top,      tenon.models.mlp.*",
        "tenon.models.mlp.type=embeder,     tenon.models.mlp.type",
        "tenon.models.mlp.type=embedder,    tenon.models.mlp.path",
        "tenon.models.other.int8=true,      tenon.models.other.path",
        "tenon.models.other.pth=model.pt,   tenon.models.other.pth",
        "tenon.models.other.path=absent.pt, tenon.models.other.path",
        "tenon.model.other.path=model.pt,   tenon.model.other.path"
    })
    void aWrongPropertyFailsTheStartWithItsName(String property, String name) {
        int openCount = Tenon.usage().openModels();
        runner.withPropertyValues(MLP, property)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(name));
        assertThat(Tenon.usage().openModels()).isEqualTo(openCount);
    }

    @Test
    void acceptsTenonsOwnSystemProperties() {
        runner.withSystemProperties("tenon.debug=false")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void healthIsDownOnceAModelIsClosed() {
        runner.withPropertyValues(MLP)
                .withPropertyValues(describeTextModel("search", "embedder", "v4_bert_mean"))
                .run(context -> {
                    HealthIndicator indicator = context.getBean(HealthIndicator.class);
                    assertThat(indicator.health().getStatus()).isEqualTo(Status.UP);
                    context.getBean(Model.class).close();
                    assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
                    assertThat(indicator.health().getDetails())
                            .containsEntry("models", Map.of("mlp", "closed", "search", "open"));
                    context.getBean(TextEmbedder.class).close();
                    assertThat(indicator.health().getDetails())
                            .containsEntry("models", Map.of("mlp", "closed", "search", "closed"));
                });
    }

    @Test
    void leavesOutTheIntegrationsWhoseLibrariesAreAbsent() {
        runner.withPropertyValues(MLP)
                .withClassLoader(
                        new FilteredClassLoader("io.micrometer", "tools.jackson", "org.springframework.boot.health"))
                .run(context -> assertThat(context)
                        .hasSingleBean(Model.class)
                        .doesNotHaveBean("tenonMetrics")
                        .doesNotHaveBean("tenonJacksonModule")
                        .doesNotHaveBean("tenonHealthIndicator"));
    }

    @Test
    void publishesConfigurationMetadata() throws IOException {
        assertThat(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")))
                .contains("\"tenon.models\"", "Models to load at startup", "management.health.tenon.enabled");
    }
}
