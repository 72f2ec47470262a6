package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Results;
import dev.tenon.pass.PassReport;
import dev.tenon.raw.torch.Stacks;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.rewrite.FunctionGraph;
import dev.tenon.torch.internal.rewrite.PrepackConvolutions;
import dev.tenon.torch.internal.rewrite.TorchPipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/** A function under one pipeline: names to a stack, the run, and the stack to names. Thread-safe until it is closed. */
final class Compiled implements AutoCloseable {
    private final Program program;
    private final TorchPipeline pipeline;
    private final PassReport<FunctionGraph> report;
    private final List<String> rewrites;
    private final FlatInputs inputs;
    private final Engine engine;
    private final int modeFlags;
    private final @Nullable InputGroups groups;

    /** Found on first use, since only sessions with feedback ask. */
    private volatile @Nullable List<String> writtenParameters;

    /** Takes over the graph that the pipeline rewrote. */
    Compiled(Program program, TorchPipeline pipeline, PassReport<FunctionGraph> report) {
        Graph graph = report.graph().graph();
        this.report = report;
        this.program = program;
        this.pipeline = pipeline;
        modeFlags = program.usesAutograd() ? Stacks.NO_INFERENCE_MODE : 0;
        inputs = new FlatInputs(program);
        boolean convolves = report.wasApplied(PrepackConvolutions.class);
        groups = pipeline.enabled() ? InputGroups.of(program, graph, convolves) : null;
        try {
            engine = new Engine(graph, program.signature().changesState(), convolves);
        } catch (Throwable e) {
            if (groups != null) {
                groups.close();
            }
            throw e;
        }
        rewrites = new ArrayList<>(report.describe());
        if (groups != null) {
            rewrites.add("inputs stacked before the call: " + groups.count());
        }
    }

    TorchPipeline pipeline() {
        return pipeline;
    }

    PassReport<FunctionGraph> report() {
        return report;
    }

    List<String> rewrites() {
        return rewrites;
    }

    Results run(Arguments arguments, List<Handle> state, int threads, Cancellation cancellation) {
        program.check().accept(new InputView(arguments.values(), Map.of()));
        StackWriter grouped = groups == null ? null : groups.write(arguments.values(), state);
        return groups == null || grouped == null
                ? run(engine, inputs.write(arguments, state, Map.of()), threads, cancellation)
                : run(groups.engine(), grouped, threads, cancellation);
    }

    /** Runs on inputs that the caller has checked, and returns a handle to close for each result. */
    List<Handle> runNative(
            Arguments arguments,
            List<Handle> state,
            Map<String, Handle> fedTensors,
            int threads,
            Cancellation cancellation) {
        return engine.run(inputs.write(arguments, state, fedTensors), modeFlags | Stacks.KEEP, threads, cancellation)
                .handles();
    }

    /** Whether a call may write to the input that has this flat name. */
    boolean writesInput(String name) {
        List<String> names = writtenParameters;
        if (names == null) {
            Set<Integer> written = engine.findWrittenInputs();
            names = IntStream.range(0, program.parameters().size())
                    .filter(i -> written.contains(program.state().size() + i))
                    .mapToObj(i -> program.parameters().get(i).name())
                    .toList();
            writtenParameters = names;
        }
        return names.stream().anyMatch(parameter -> FeedbackRoutes.isWithin(name, parameter));
    }

    private Results run(Engine chosen, StackWriter stack, int threads, Cancellation cancellation) {
        return FlatOutputs.of(
                program.results(),
                chosen.run(stack, modeFlags, threads, cancellation)
                        .withExactStrings()
                        .values());
    }

    @Override
    public void close() {
        engine.close();
        if (groups != null) {
            groups.close();
        }
    }
}
