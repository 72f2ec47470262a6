package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.RunOptions;
import dev.tenon.Tenon;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.LeakCheck;
import dev.tenon.testing.Soak;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Each format stays level in memory, threads, descriptors and temporary files, however it is used. */
@Tag("soak")
class MemoryTest {
    @ParameterizedTest
    @FieldSource("dev.tenon.integration.Probe#FORMATS")
    void staysLevel(ModelFormat format) {
        System.out.print(LeakCheck.jvm(MemoryTest.class)
                .arguments(format)
                .run()
                .assertSuccess()
                .stdout());
    }

    public static void main(String[] arguments) throws Exception {
        Probe probe = new Probe(ModelFormat.valueOf(arguments[0]));
        try (Model model = probe.load()) {
            manyCalls(probe, model);
            threadPerCall(probe, model);
            timedCalls(probe, model);
        }
        varyingLengths(probe.format);
        loads(probe);
        failingLoads(probe);
        assertThat(Tenon.usage().openModels()).isZero();
    }

    private static void manyCalls(Probe probe, Model model) {
        Map<String, Tensor> valid = new HashMap<>(probe.row(0));
        Map<String, Tensor> failing = probe.failing();
        // Long enough for a leak of it to show in the short form.
        Tensor text = Tensor.scalar("東京".repeat(500));
        valid.replace("text", text);
        failing.replace("text", text);
        LeakCheck.assertFlat(probe.format + " calls, one in ten failing", Soak.rounds(10_000, 1_000_000), call -> {
            if (call % 10 == 9) {
                assertThatExceptionOfType(TenonException.class).isThrownBy(() -> model.run(failing));
            } else {
                probe.assertRow(model.run(valid), 0);
            }
        });
    }

    private static void threadPerCall(Probe probe, Model model) throws ReflectiveOperationException {
        ThreadFactory newest = Threads.newestKind();
        LeakCheck.assertFlat(
                probe.format + " calls, each on a new thread",
                Soak.rounds(500, 50_000),
                call -> Threads.together(
                        call % 2 == 0 ? Thread::new : newest, 1, number -> probe.assertRunsRow(model, call)));
    }

    private static void timedCalls(Probe probe, Model model) {
        RunOptions timed = RunOptions.defaults().withTimeout(Duration.ofHours(1));
        LeakCheck.assertFlat(
                probe.format + " calls, timed or asynchronous",
                Soak.rounds(500, 100_000),
                call -> probe.assertRow(
                        call % 2 == 0
                                ? model.run(probe.row(call), timed)
                                : model.runAsync(probe.row(call), timed).join(),
                        call));
    }

    /** The runtimes cache kernels by shape, so this needs real layers. */
    private static void varyingLengths(ModelFormat format) {
        CorpusCase source = switch (format) {
            case SAVED_MODEL -> Corpus.tensorflow("lstm");
            case GRAPH_DEF -> Corpus.tensorflow("frozen_graph");
            case TORCHSCRIPT -> Corpus.torch("lstm");
            case PT2 -> Corpus.torch("export_transformer");
            default -> throw new AssertionError(format);
        };
        Map<String, Tensor> sample = source.firstCall().inputs();
        // The warm-up fills the caches. At full length there are more shapes than they hold.
        int batches = Soak.rounds(3, 32);
        int lengths = Soak.rounds(7, 41);
        try (Model model = source.load()) {
            LeakCheck.assertFlat(format + " calls of varying lengths", Soak.rounds(500, 100_000), call -> {
                long batch = 1 + call % batches;
                Map<String, Tensor> inputs = new HashMap<>();
                sample.forEach((name, tensor) -> {
                    long[] shape = tensor.shape();
                    shape[0] = batch;
                    shape[1] = format == ModelFormat.GRAPH_DEF ? shape[1] : 2 + call % lengths;
                    inputs.put(name, Tensor.zeros(tensor.dtype(), shape));
                });
                assertThat(model.run(inputs).values()).anyMatch(output -> output.dim(0) == batch);
            });
        }
    }

    private static void loads(Probe probe) throws IOException {
        byte[] bytes = Zips.bytesOf(probe.source.model());
        LoadOptions options = probe.source.firstCall().loadOptions(LoadOptions.defaults());
        LeakCheck.assertFlat(probe.format + " loads", Soak.rounds(20, 300), round -> {
            try (Model model = round % 2 == 0 ? probe.load() : Model.load(bytes, options)) {
                probe.assertWorks(model);
            }
        });
    }

    /** Loads that fail at the start, in the runtime's reader, and at the very end. */
    private static void failingLoads(Probe probe) throws IOException {
        byte[] whole = Zips.bytesOf(probe.source.model());
        byte[] truncated = Arrays.copyOf(whole, whole.length / 2);
        byte[] incomplete = probe.format == ModelFormat.GRAPH_DEF
                ? truncated
                : Zips.without(whole, ".*(data-0.*|/data/0|weight_0)");
        LoadOptions badSample =
                probe.source.firstCall().loadOptions(LoadOptions.defaults()).withSample(probe.failing());
        LeakCheck.assertFlat(probe.format + " failing loads", Soak.rounds(21, 300), round -> {
            assertThatExceptionOfType(TenonException.class).isThrownBy(() -> {
                switch (round % 3) {
                    case 0 -> Model.load(truncated);
                    case 1 -> Model.load(incomplete);
                    default -> Model.load(whole, badSample);
                }
            });
        });
    }
}
