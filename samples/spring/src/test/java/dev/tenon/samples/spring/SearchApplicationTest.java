package dev.tenon.samples.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.Tenon;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Real requests to the service on 127.0.0.1. */
class SearchApplicationTest {
    private static final Path MODEL =
            Path.of(System.getProperty("tenon.root"), "safe/text/src/test/fixtures/models/v4_bert_mean");
    private static final JsonMapper JSON = JsonMapper.shared();
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private static final JsonNode EXPECTED = JSON.readTree(MODEL.resolve("expected.json"));

    private static ConfigurableApplicationContext application;

    @BeforeAll
    static void startApplication() {
        application = SpringApplication.run(
                SearchApplication.class,
                "--server.port=0",
                "--tenon.models.search.path=" + MODEL,
                "--logging.level.root=warn",
                "--spring.main.banner-mode=off");
    }

    @AfterAll
    static void stoppingClosesTheModel() {
        application.close();
        assertThat(Tenon.usage().openModels()).isZero();
    }

    /** A POST if there is a body. */
    private static JsonNode send(String path, String body, int expectedStatus)
            throws IOException, InterruptedException {
        String port = application.getEnvironment().getProperty("local.server.port");
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
        if (!body.isEmpty()) {
            request.header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(body));
        }
        HttpResponse<String> response = CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(expectedStatus);
        return JSON.readTree(response.body());
    }

    @Test
    void returnsATensorAsNestedArrays() throws Exception {
        JsonNode vectors = send("/embeddings", EXPECTED.get("texts").toString(), 200);
        assertThat(vectors)
                .zipSatisfy(
                        EXPECTED.get("embeddings"),
                        (actual, expected) -> assertThat(JSON.treeToValue(actual, float[].class))
                                .containsExactly(JSON.treeToValue(expected, float[].class), within(1e-4f)));
    }

    @Test
    void concurrentSearchesFindTheirOwnDocuments() throws Exception {
        JsonNode texts = EXPECTED.get("texts");
        assertThat(send("/documents", texts.toString(), 200)
                        .get("documentCount")
                        .asInt())
                .isEqualTo(texts.size());
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<JsonNode>> results = IntStream.range(0, 40)
                    .mapToObj(i -> URLEncoder.encode(texts.get(i % 5).asString(), UTF_8))
                    .map(query -> threads.submit(() -> send("/search?limit=2&query=" + query, "", 200)))
                    .toList();
            for (int i = 0; i < results.size(); i++) {
                assertThat(results.get(i).get()).hasSize(2);
                assertThat(results.get(i).get().at("/0/text")).isEqualTo(texts.get(i % 5));
            }
        }
    }

    @Test
    void refusesBadRequests() throws Exception {
        assertThat(send("/documents", "[\"a\", null]", 400).get("detail").asString())
                .contains("texts[1]");
        assertThat(send("/search?query=a&limit=0", "", 400).get("detail").asString())
                .contains("limit");
    }

    @Test
    void reportsHealthAndMeters() throws Exception {
        send("/embeddings", "[\"a\"]", 200);
        assertThat(send("/actuator/health", "", 200)
                        .at("/components/tenon/details/models/search")
                        .asString())
                .isEqualTo("open");
        for (String meter : List.of("tenon.calls", "tenon.batch.size", "tenon.memory.native")) {
            assertThat(send("/actuator/metrics/" + meter, "", 200)
                            .at("/measurements/0/value")
                            .asDouble())
                    .as(meter)
                    .isPositive();
        }
    }
}
