package dev.tenon.testing;

import static dev.tenon.testing.TensorAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.Tensor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The helpers must be able to fail, or the tests that use them show nothing. */
class HelpersTest {
    @Test
    void readsEveryCallOfTheCorpus() {
        for (String runtime : List.of("tensorflow", "torch")) {
            assertThat(Corpus.cases(runtime)).hasSizeGreaterThanOrEqualTo(25).allSatisfy(subject -> {
                assertThat(subject.model()).exists();
                for (CorpusCase.Call call : subject.calls()) {
                    assertThat(call.inputs()).doesNotContainValue(null);
                    assertThat(call.expected().isEmpty()).isEqualTo(call.endless() || call.error() != null);
                }
            });
        }
    }

    @Test
    void namesAGraphDefsTensorsAsItsGraphDoes() {
        CorpusCase.Call call = Corpus.tensorflow("frozen_graph").firstCall();
        assertThat(call.inputs()).containsOnlyKeys("image");
        assertThat(call.expected()).containsOnlyKeys("head/probabilities:0", "top:0", "top:1");
    }

    @Test
    void tellsCloseTensorsFromOthers() {
        Tensor expected = Tensor.of(new float[] {100, Float.NaN});
        assertClose(Tensor.of(new float[] {100.5f, Float.NaN}), expected, 0.01, 0);
        for (Tensor wrong : List.of(
                Tensor.of(new float[] {102, Float.NaN}),
                Tensor.of(new float[] {Float.NaN, Float.NaN}),
                Tensor.of(new float[] {100, 0}),
                Tensor.of(new double[] {100, Double.NaN}),
                expected.reshape(2, 1))) {
            assertThatThrownBy(() -> assertClose(wrong, expected, 0.01, 0)).isInstanceOf(AssertionError.class);
        }
    }

    @Test
    void findsANativeLeakInAChild() {
        ChildJvm.Exit exit = LeakCheck.jvm(Leak.class).run();
        assertThat(exit.exitCode()).isEqualTo(1);
        assertThat(exit.stdout()).contains("idle: 50 rounds");
        assertThat(exit.stderr()).contains("RSS growth of leaky");
    }

    static final class Leak {
        public static void main(String[] arguments) {
            List<ByteBuffer> kept = new ArrayList<>();
            LeakCheck.assertFlat("idle", 50, round -> {});
            LeakCheck.assertFlat("leaky", 50, round -> kept.add(ByteBuffer.allocateDirect(1 << 20)));
        }
    }
}
