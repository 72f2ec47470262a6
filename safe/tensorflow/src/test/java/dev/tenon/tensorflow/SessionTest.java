package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Session;
import dev.tenon.Tensor;
import dev.tenon.support.Host;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.Footprint;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The expected values follow from the arithmetic in make_tensorflow_models.py. */
class SessionTest {
    private static Model load(String name) {
        return Model.load(Corpus.path("tensorflow_models/" + name));
    }

    private static Map<String, Tensor> input(float x) {
        return Map.of("x", Tensor.scalar(x));
    }

    private static double add(Session session, float x) {
        return session.run(input(x)).get("total").getDouble();
    }

    @ParameterizedTest
    @ValueSource(strings = {"accumulator", "v1_accumulator"})
    void eachSessionStartsFromTheFileAndKeepsItsOwnState(String name) {
        try (Model model = load(name)) {
            model.run(input(100));
            try (Session first = model.openSession();
                    Session second = model.openSession()) {
                assertThat(add(first, 1)).isEqualTo(3);
                assertThat(add(second, 10)).isEqualTo(21);
                assertThat(add(first, 1)).isEqualTo(5);
                first.reset();
                assertThat(add(first, 2)).isEqualTo(5);
                assertThat(add(second, 0)).isEqualTo(21);
                assertThat(model.run(input(0)).get("total").getDouble()).isEqualTo(201);
                assertThat(second.run(input(0)).get("calls").getLong()).isEqualTo(name.startsWith("v1") ? 10 : 13);
            }
        }
    }

    @Test
    void aSeededGeneratorRestartsInEachSession() {
        CorpusCase subject = CorpusCase.read(Corpus.path("tensorflow_graphs/seeded_random"));
        try (Model model = subject.load();
                Session first = model.openSession();
                Session second = model.openSession()) {
            for (CorpusCase.Call call : subject.calls()) {
                call.assertMatches(first.run(call.inputs()));
                call.assertMatches(second.run(call.inputs()));
            }
            first.reset();
            subject.firstCall().assertMatches(first.run(subject.firstCall().inputs()));
        }
    }

    @Test
    void weightsThatAWriterOnlyReadsStayFrozen() {
        try (Model model = load("accumulator");
                Session session = model.openSession()) {
            assertThat(model.function("scale").plan().name()).isIn("frozen", "prepared");
            assertThat(session.function("scale").run(input(4)).single().getDouble())
                    .isEqualTo(8);
        }
    }

    @Test
    void aThousandSessionsShareTheWeights() {
        ChildJvm.of(ManySessions.class)
                .flags("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1")
                .run()
                .assertSuccess();
    }

    static final class ManySessions {
        public static void main(String[] arguments) {
            try (Model model = load("accumulator")) {
                add(model.openSession(), 1);
                Footprint before = Footprint.now();
                for (int i = 0; i < 1000; i++) {
                    assertThat(add(model.openSession(), 1)).isEqualTo(3);
                }
                Footprint after = Footprint.now();

                // A copy of the weights for each would take 128 MB.
                assertThat(after.rssBytes() - before.rssBytes()).isLessThan(32L << 20);
                assertThat(after.threads() - before.threads()).isLessThan(2 * Host.CORES + 8);
            }
        }
    }

    @Test
    void aReaderNeverSeesHalfOfAnUpdate() {
        try (Model model = load("accumulator")) {
            CompletableFuture<Void> writer =
                    CompletableFuture.runAsync(() -> IntStream.range(0, 2000).forEach(_ -> model.run(input(1))));
            do {
                assertThat(model.function("balance").run(Map.of()).single().getDouble())
                        .isZero();
            } while (!writer.isDone());
            writer.join();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOutputIsFedBack(boolean rewrites) {
        Map<String, Tensor> start = Map.of("x", Tensor.scalar(1f), "cache", Tensor.of(new float[] {10}));
        try (Model model = Model.load(
                        Corpus.path("tensorflow_models/explicit_cache"),
                        LoadOptions.defaults().withRewrites(rewrites));
                Session session = model.openSession(Map.of("new_cache", "cache"))) {
            assertThat(session.run(start).asMap()).isEqualTo(Map.of("sum", Tensor.scalar(11f)));
            assertThat(session.run(input(2)).single().getDouble()).isEqualTo(13);
            assertThat(session.run(input(3)).single().getDouble()).isEqualTo(16);
            assertThat(session.run(start).single().getDouble()).isEqualTo(11);
            session.reset();
            assertThatThrownBy(() -> session.run(input(1)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("'cache' has no fed-back value");
        }
    }

    @Test
    void feedbackMustFitTheModel() {
        try (Model model = load("explicit_cache");
                Session session = model.openSession(Map.of("sum", "cache"))) {
            session.run(Map.of("x", Tensor.scalar(1f), "cache", Tensor.of(new float[1])));

            assertThatThrownBy(() -> session.run(input(1))).hasMessageContaining("the fed-back value is float32[]");
            assertThatThrownBy(() -> model.openSession(Map.of("new_cash", "cache")))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("new_cache");
        }
    }
}
