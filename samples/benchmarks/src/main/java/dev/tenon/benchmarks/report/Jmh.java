package dev.tenon.benchmarks.report;

import dev.tenon.benchmarks.ModelBenchmark;
import dev.tenon.benchmarks.engines.Library;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs JMH with the same settings for every library, each in a JVM of its own. */
record Jmh(Path models, Duration iteration) {
    static final int WARM_UPS = 10;
    static final int ITERATIONS = 5;

    List<String> flags() {
        return List.of("-Xmx2g", "-Dmodels=" + models.toAbsolutePath());
    }

    /** With several callers every call is a sample, for the percentiles; that would distort a lone caller's few microseconds. */
    Timing model(Library library, String model, int batch, int callers) throws RunnerException {
        // An iteration lasts until every caller has finished a call, and these take seconds.
        boolean slow = model.equals("resnet") && batch * callers > 32;
        Timing timing = Timing.of(new Runner(options()
                        .include(ModelBenchmark.class.getName())
                        .mode(callers > 1 ? Mode.SampleTime : Mode.AverageTime)
                        .param("library", library.id())
                        .param("model", model)
                        .param("batch", Integer.toString(batch))
                        .threads(callers)
                        .warmupIterations(slow ? 1 : WARM_UPS)
                        .measurementIterations(slow ? 3 : ITERATIONS)
                        .build())
                .runSingle());
        System.out.printf("%s, %s, batch %d, %d callers: %s%n", model, library.id(), batch, callers, timing);
        return timing;
    }

    /** The peer at whichever of its settings is the fastest here. */
    Timing peer(Rivalry rivalry, String model, int batch, int callers) throws RunnerException {
        List<Timing> timings = new ArrayList<>();
        for (Library library : rivalry.peers()) {
            timings.add(model(library, model, batch, callers));
        }
        return Collections.min(timings, Comparator.comparingDouble(Timing::mean));
    }

    /** Every benchmark but {@link ModelBenchmark}. */
    Collection<RunResult> others() throws RunnerException {
        return new Runner(options()
                        .exclude(ModelBenchmark.class.getName())
                        .mode(Mode.AverageTime)
                        .build())
                .run();
    }

    private ChainedOptionsBuilder options() {
        TimeValue time = TimeValue.milliseconds(iteration.toMillis());
        return new OptionsBuilder()
                .forks(1)
                .warmupIterations(WARM_UPS)
                .warmupTime(time)
                .measurementIterations(ITERATIONS)
                .measurementTime(time)
                .timeUnit(TimeUnit.MICROSECONDS)
                .jvmArgsAppend(flags().toArray(String[]::new))
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
    }
}
