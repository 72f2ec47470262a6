package dev.tenon.cli;

import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.cli.CallOptions.Call;
import dev.tenon.cli.Stopwatch.Timing;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Names;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "bench", description = "Measures a model's latency and throughput, and shows the plan that runs.")
final class Bench implements Callable<Integer> {
    private static final int MAX_CALLERS = 1024;

    private final Terminal terminal;

    @Mixin
    CallOptions options = new CallOptions();

    @Option(names = "--batch", paramLabel = "N", description = "Without --input: the batch size of generated inputs.")
    @Nullable
    Integer batch;

    @Option(names = "--callers", paramLabel = "N", description = "Threads that call at once (default: 1).")
    int callers = 1;

    @Option(
            names = "--time",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "How long to measure (default: 5).")
    Duration time = Duration.ofSeconds(5);

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "How long to warm up (default: 2).")
    Duration warmup = Duration.ofSeconds(2);

    @Option(names = "--tune", description = "First measure the plans on the inputs, and take the fastest.")
    boolean tune;

    @Mixin
    ModelOptions source = new ModelOptions();

    Bench(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (callers < 1 || callers > MAX_CALLERS) {
            throw new IllegalArgumentException("--callers must be 1 to " + MAX_CALLERS + ", but is " + callers);
        }
        if (batch != null && (batch < 1 || !options.sources.isEmpty())) {
            throw new IllegalArgumentException("--batch must be positive, and cannot be combined with --input");
        }
        Call call;
        try (Model model = source.load()) {
            call = options.prepare(model, terminal);
            if (options.sources.isEmpty()) {
                call = new Call(call.function(), generateInputs(call.function()), call.options());
            }
            if (!tune) {
                return measure(call);
            }
        }
        try (Model tuned = Model.load(source.path, source.loadOptions().withSample(call.inputs()))) {
            return measure(new Call(tuned.function(call.function().name()), call.inputs(), call.options()));
        }
    }

    private int measure(Call call) throws InterruptedException {
        Timing timing;
        try {
            Stopwatch.measure(call::run, callers, warmup, share -> terminal.progress("Warming up", share));
            timing = Stopwatch.measure(call::run, callers, time, share -> terminal.progress("Measuring", share));
        } finally {
            terminal.clearProgress();
        }
        report(call, timing);
        return Main.OK;
    }

    private void report(Call call, Timing timing) {
        Plan plan = call.function().plan();
        String inputs = call.inputs().entrySet().stream()
                .map(input -> input.getKey() + " " + Tensors.typeOf(input.getValue()))
                .collect(Collectors.joining(", "));
        String latency = Stream.of("50", "90", "99", "99.9")
                .map(rank ->
                        "p" + rank + " " + format(timing.latencies().getValueAtPercentile(Double.parseDouble(rank))))
                .collect(Collectors.joining("   "));
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("Function", call.function().name()));
        rows.add(List.of("Inputs", inputs + (options.sources.isEmpty() && !inputs.isEmpty() ? " (generated)" : "")));
        rows.add(List.of("Plan", plan.name() + ": " + ModelOptions.withFlagNames(plan.reason())));
        plan.rewrites().forEach(rewrite -> rows.add(List.of("  rewrite", rewrite)));
        for (Plan.Trial trial : plan.trials()) {
            Duration median = trial.time();
            rows.add(List.of(
                    "  tried",
                    trial.name() + ": " + (median == null ? "" : format(median.toNanos()) + ", ") + trial.verdict()));
        }
        long calls = timing.latencies().getTotalCount();
        rows.add(List.of("Calls", String.format(Locale.ROOT, "%,d from %d at once", calls, callers)));
        rows.add(List.of(
                "Latency", latency + "   max " + format(timing.latencies().getMaxValue())));
        rows.add(List.of("Throughput", String.format(Locale.ROOT, "%,.1f calls/s", timing.throughput())));
        terminal.table("", rows);
    }

    /** Random floats, and zeros for the rest, since zero is the one id that every table has. */
    private Map<String, Tensor> generateInputs(ModelFunction function) {
        Random random = new Random(0);
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        for (TensorSpec spec : function.inputs()) {
            if (!spec.optional()) {
                DType dtype = spec.dtype();
                List<Long> dims = spec.shape();
                if (dtype == null || dims == null || dims.stream().skip(1).anyMatch(dim -> dim < 0)) {
                    throw new IllegalArgumentException("input " + Names.quote(spec.name()) + " takes " + spec.describe()
                            + ", so a value cannot be generated for it; give typical inputs with --input");
                }
                long rows = batch == null ? 1 : batch;
                long[] shape =
                        dims.stream().mapToLong(dim -> dim < 0 ? rows : dim).toArray();
                Tensor zeros = Tensor.zeros(dtype, shape);
                inputs.put(
                        spec.name(),
                        dtype.isFloatingPoint()
                                ? Tensor.wrap(random.doubles(zeros.size()).toArray(), shape)
                                        .cast(dtype)
                                : zeros);
            }
        }
        return inputs;
    }

    private static String format(long nanos) {
        return nanos < 1_000_000
                ? String.format(Locale.ROOT, "%.1f µs", nanos / 1e3)
                : String.format(Locale.ROOT, "%.2f ms", nanos / 1e6);
    }
}
