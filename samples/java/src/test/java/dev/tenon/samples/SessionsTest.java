package dev.tenon.samples;

import static dev.tenon.testing.TensorAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusCase.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class SessionsTest {
    private record Conversation(List<Long> prompt, List<Long> tokens) {}

    @Test
    void eachStreamStartsFromTheStateInTheFile() {
        CorpusCase detector = CorpusCase.read(Corpus.path("torch_sessions/detector"));
        List<Tensor> chunks =
                detector.calls().stream().map(call -> call.inputs().get("x")).toList();
        try (Model model = detector.load()) {
            for (int stream = 0; stream < 2; stream++) {
                Tensor last = Sessions.scoreStream(model, chunks).getLast();
                assertClose(last, detector.calls().getLast().expected().get("output"), 1e-4, 1e-5);
            }
        }
    }

    @Test
    void theSecondCallGetsTheFirstCallsCache() {
        CorpusCase decoder = CorpusCase.read(Corpus.path("torch_sessions/growing_cache_export"));
        List<Call> calls = decoder.calls();
        Map<String, Tensor> first = calls.get(0).inputs();
        try (Model model = decoder.load()) {
            List<Outputs> outputs = Sessions.feedCacheBack(
                    model, first.get("x"), calls.get(1).inputs().get("x"), first.get("past.0"), first.get("past.1"));
            calls.get(0).assertMatches(outputs.get(0));
            calls.get(1).assertMatches(outputs.get(1));
        }
    }

    @Test
    void twoConcurrentConversationsGivePythonsTokens() throws Exception {
        List<Conversation> conversations = readConversations();
        try (Model model = Model.load(Corpus.path("torch_decoder/model.pt2"));
                ExecutorService executor = Executors.newCachedThreadPool()) {
            List<Future<long[]>> generated = conversations.stream()
                    .map(conversation ->
                            executor.submit(() -> Sessions.generate(model, toArray(conversation.prompt()), 64)))
                    .toList();
            for (int i = 0; i < 2; i++) {
                assertThat(generated.get(i).get())
                        .containsExactly(toArray(conversations.get(i).tokens()));
            }
            assertThat(model.defaultFunction().plan().rewrites()).contains("shared attention heads: 2");
        }
    }

    private static List<Conversation> readConversations() throws IOException {
        String json = Files.readString(Corpus.path("torch_decoder/conversations.json"));
        return List.of(new Gson().fromJson(json, Conversation[].class));
    }

    private static long[] toArray(List<Long> values) {
        return values.stream().mapToLong(Long::longValue).toArray();
    }
}
