package dev.tenon.torch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.Backend.LoadedSession;
import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Session;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusCase.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions on the models of {@code make_sessions.py}, and on the corpus's other stateful models. */
class SessionsTest {
    private static final Map<String, String> CACHE_FEEDBACK = Map.of("output.1", "past");

    static Stream<Arguments> listStreams() {
        return Corpus.cases("torch_sessions").stream()
                .flatMap(testCase -> Stream.of(Arguments.of(testCase, true), Arguments.of(testCase, false)));
    }

    @ParameterizedTest
    @MethodSource("listStreams")
    void interleavedSessionsMatchPythonAndSoDoesOneAfterAReset(CorpusCase testCase, boolean rewrites) {
        List<Call> firstCalls = testCase.calls();
        List<Call> secondCalls =
                CorpusCase.read(testCase.directory().resolve("other")).calls();
        try (Model model = testCase.load(LoadOptions.defaults().withRewrites(rewrites));
                Session first = openSession(model, testCase);
                Session second = openSession(model, testCase)) {
            for (int i = 0; i < firstCalls.size(); i++) {
                assertCallMatches(first, firstCalls.get(i));
                assertCallMatches(second, secondCalls.get(i));
            }
            first.reset();
            secondCalls.forEach(call -> assertCallMatches(first, call));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "scripted/state_in_weights",
                "scripted/state_shared",
                "scripted/state_in_containers",
                "scripted/state_in_statistics",
                "scripted/state_in_constant",
                "scripted/state_with_gradients",
                "exported/mutations",
                "exported/mutations_decomposed",
                "torch/counter",
                "torch/export_buffers"
            })
    void aSessionStartsFromTheFileWhateverTheModelHasDone(String path) {
        CorpusCase testCase = CorpusCase.read(Corpus.path(path));
        try (Model model = testCase.load();
                Session early = model.openSession()) {
            for (Call call : testCase.calls()) {
                call.assertMatches(call.run(model));
                assertCallMatches(early, call);
            }
            try (Session late = model.openSession()) {
                testCase.calls().forEach(call -> assertCallMatches(late, call));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"detector", "views_export", "growing_cache_export", "writes_its_cache"})
    void sessionsOpenRunAndCloseConcurrently(String name) throws Exception {
        CorpusCase testCase = readCase(name);
        try (Model model = testCase.load();
                ExecutorService executor = Executors.newFixedThreadPool(8)) {
            List<Future<?>> streams = new ArrayList<>();
            for (int i = 0; i < 64; i++) {
                streams.add(executor.submit(() -> {
                    try (Session session = openSession(model, testCase)) {
                        testCase.calls().forEach(call -> assertCallMatches(session, call));
                    }
                }));
            }
            for (Future<?> stream : streams) {
                stream.get();
            }
        }
    }

    /** The detector assigns new tensors, so its sessions start out sharing even the initial ones. */
    @ParameterizedTest
    @CsvSource({"detector, true, 0", "detector, false, 0", "views_export, true, 32", "plain_attribute, true, 16"})
    void onlyWhatTheModelWritesIsCopied(String name, boolean rewrites, long byteCount) {
        try (Model model = readCase(name).load(LoadOptions.defaults().withRewrites(rewrites))) {
            long copied = model.applyToBackend(loaded -> {
                try (LoadedSession session = loaded.openSession(Map.of())) {
                    return session.nativeBytes();
                }
            });
            assertThat(copied).isEqualTo(byteCount);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"growing_cache_script", "growing_cache_export"})
    void aFedBackInputIsRequiredOnlyAtTheStartAndMayBeGivenAgain(String name) {
        List<Call> calls = readCase(name).calls();
        try (Model model = readCase(name).load();
                Session session = model.openSession(Map.of("output.1.0", "past.0", "output.1.1", "past.1"))) {
            assertThat(session.defaultFunction().outputs())
                    .map(TensorSpec::name)
                    .containsExactly("output.0");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> session.run(calls.get(1).inputs()))
                    .withMessageContainingAll("missing input 'past.0'", "the first call of a session");
            assertCallMatches(session, calls.get(0));
            assertCallMatches(session, calls.get(1));
            assertCallMatches(session, calls.get(0));
            assertThatThrownBy(() -> session.run(Map.of("x", Tensor.zeros(DType.FLOAT32, 1, 5))))
                    .hasMessageContaining("5");
            assertCallMatches(session, calls.get(1));
        }
    }

    @Test
    void anExportsRulesApplyToFedBackInputs() {
        CorpusCase testCase = readCase("growing_cache_export");
        try (Model model = testCase.load();
                Session session = model.openSession(CACHE_FEEDBACK)) {
            assertCallMatches(session, testCase.firstCall());
            Map<String, Tensor> inputs = testCase.firstCall().inputs();
            inputs.remove("past.0");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> session.run(inputs))
                    .withMessageContainingAll("input 'past.1' takes 3", "previous call's output of shape [3, 4]");
        }
    }

    @ParameterizedTest
    @CsvSource({"output.2, past, output 'output.2'", "output.1, cache, input 'cache'", "output, past, input 'past.1.0'"
    })
    void unknownFeedbackNamesAreRefused(String output, String input, String message) {
        try (Model model = readCase("growing_cache_export").load()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.openSession(Map.of(output, input)))
                    .withMessageContaining(message);
        }
    }

    @Test
    void closingTheModelClosesItsSessions() {
        CorpusCase testCase = readCase("detector");
        Model model = testCase.load();
        try (Session session = model.openSession()) {
            assertCallMatches(session, testCase.firstCall());
            model.close();
            assertThatIllegalStateException()
                    .isThrownBy(() -> session.run(testCase.firstCall().inputs()));
        }
    }

    static Session openSession(Model model, CorpusCase testCase) {
        return model.openSession(testCase.toString().contains("cache") ? CACHE_FEEDBACK : Map.of());
    }

    static CorpusCase readCase(String name) {
        return CorpusCase.read(Corpus.path("torch_sessions/" + name));
    }

    private static void assertCallMatches(Session session, Call call) {
        call.assertMatches(
                session.function(call.json().get("function").getAsString()).run(call.inputs(), call.runOptions()));
    }
}
