package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Session;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import org.junit.jupiter.api.Test;

class IsolationTest {
    @Test
    void anIsolatedModelMatchesPython() {
        CorpusCase source = Corpus.torch("digits_mlp");

        source.firstCall()
                .assertMatches(
                        Isolation.runIsolated(source.model(), source.firstCall().inputs()));
    }

    @Test
    void aStreamStartsAgainAfterItsStateIsLost() {
        CorpusCase source = Corpus.torch("counter");
        CorpusCase.Call call = source.firstCall();
        try (Model model = source.load(LoadOptions.defaults().withProcessIsolation(true));
                Session session = model.openSession()) {
            call.assertMatches(Isolation.continueStream(session, call.inputs()).orElseThrow());
            ProcessHandle worker =
                    ProcessHandle.current().children().findFirst().orElseThrow();
            worker.destroyForcibly();
            worker.onExit().join();

            assertThat(Isolation.continueStream(session, call.inputs())).isEmpty();
            call.assertMatches(Isolation.continueStream(session, call.inputs()).orElseThrow());
        }
    }
}
