package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.Outputs;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Usage;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Users can see what is alive, and what ran. */
class ObservabilityTest {
    @ParameterizedTest
    @FieldSource("dev.tenon.integration.Probe#FORMATS")
    void usageCountsAModelUntilItsLastCallHasLeft(ModelFormat format) throws InterruptedException {
        Usage before = Tenon.usage();
        CorpusCase endless = Probe.caseOf(Corpus.path("mistakes"), "endless", format);
        CompletableFuture<Outputs> call;
        try (Model model = endless.load()) {
            call = model.runAsync(endless.calls().get(1).inputs());
            Threads.await("the call had started", () -> Tenon.usage().callsInFlight() == 1);
        }
        try {
            assertThat(Tenon.usage().openModels()).isEqualTo(before.openModels() + 1);
        } finally {
            call.cancel(true);
        }
        Threads.await("the model was freed", () -> Tenon.usage().equals(before));
    }

    @ParameterizedTest
    @FieldSource("dev.tenon.integration.Probe#FORMATS")
    @SuppressWarnings("try")
    void usageCountsAtLeastTheWeights(ModelFormat format) {
        long before = Tenon.usage().nativeBytes();
        try (Model model = new Probe(format).load()) {
            // Every probe has a 4 x 4 matrix and a 10 x 4 table.
            assertThat(Tenon.usage().nativeBytes() - before).isBetween(56L * Float.BYTES, 1_000_000L);
        }
        assertThat(Tenon.usage().nativeBytes()).isEqualTo(before);
    }

    @ParameterizedTest
    @FieldSource("dev.tenon.integration.Probe#FORMATS")
    void flightRecorderSeesLoadsAndCalls(ModelFormat format, @TempDir Path directory) throws IOException {
        Probe probe = new Probe(format);
        String name = probe.source.model().toString();
        Path absent = directory.resolve("absent");
        try (Recording recording = new Recording()) {
            recording.enable("dev.tenon.Load");
            recording.enable("dev.tenon.Call");
            recording.start();
            try (Model model = probe.load()) {
                probe.assertWorks(model);
                assertThatExceptionOfType(TenonException.class).isThrownBy(() -> model.run(probe.failing()));
            }
            assertThatExceptionOfType(TenonException.class).isThrownBy(() -> Model.load(absent));
            recording.stop();
            recording.dump(directory.resolve("events.jfr"));
        }
        assertThat(RecordingFile.readAllEvents(directory.resolve("events.jfr")))
                .allMatch(event -> !event.getDuration().isZero())
                .map(event ->
                        tuple(event.getEventType().getName(), event.getString("model"), event.getBoolean("succeeded")))
                .containsExactlyInAnyOrder(
                        tuple("dev.tenon.Load", name, true),
                        tuple("dev.tenon.Call", name, true),
                        tuple("dev.tenon.Call", name, false),
                        tuple("dev.tenon.Load", absent.toString(), false));
    }
}
