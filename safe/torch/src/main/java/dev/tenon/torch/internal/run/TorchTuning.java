package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Candidate;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Tuning;
import dev.tenon.Plan;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.rewrite.TorchPipeline;
import dev.tenon.torch.internal.run.TorchFunction.Choice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jetbrains.annotations.Nullable;

/** The default pipeline and its variations, as plans. None is tied to the sample's shapes. */
final class TorchTuning implements Tuning {
    /** If one thread wins, a call over this many times the sample's size still gets all its threads. */
    private static final int SAMPLE_SIZE_MULTIPLIER = 2;

    private final Program program;
    private final Graph plain;
    private final Choice current;
    private final Consumer<Choice> onSelect;
    private final Arguments sample;
    private final int threads;

    /** Takes over {@code plain}. The current choice is closed if another replaces it. */
    TorchTuning(
            Program program, Graph plain, Choice current, Consumer<Choice> onSelect, Arguments sample, int threads) {
        this.program = program;
        this.plain = plain;
        this.current = current;
        this.onSelect = onSelect;
        this.sample = sample;
        this.threads = threads;
    }

    @Override
    public Candidate savedGraph() {
        return new PipelineCandidate(TorchPipeline.PLAIN, threads);
    }

    @Override
    public List<Candidate> candidates() {
        TorchPipeline pipeline = current.compiled().pipeline();
        List<Candidate> candidates = new ArrayList<>(List.of(new PipelineCandidate(pipeline, threads)));
        if (threads > 1) {
            candidates.add(new PipelineCandidate(pipeline, 1));
        }
        TorchPipeline.listVariations(current.compiled().report())
                .forEach(variation -> candidates.add(new PipelineCandidate(variation.apply(pipeline), threads)));
        if (pipeline.enabled()) {
            candidates.add(savedGraph());
        }
        return candidates;
    }

    @Override
    public void close() {
        plain.close();
    }

    private final class PipelineCandidate implements Candidate {
        private final TorchPipeline pipeline;
        private final int threadCount;
        private final boolean isCurrent;
        private @Nullable Compiled compiled;

        PipelineCandidate(TorchPipeline pipeline, int threadCount) {
            this.pipeline = pipeline;
            this.threadCount = threadCount;
            this.isCurrent = pipeline.equals(current.compiled().pipeline());
        }

        @Override
        public String name() {
            return pipeline.name() + (threadCount < threads ? ", one thread" : "");
        }

        @Override
        public List<String> rewrites() {
            return getCompiled().rewrites();
        }

        @Override
        public Results run() {
            return getCompiled().run(sample, program.state(), threadCount, Cancellation.NEVER);
        }

        @Override
        public void select(Plan plan) {
            long limit = threadCount < threads ? SAMPLE_SIZE_MULTIPLIER * sample.elementCount() : -1;
            onSelect.accept(new Choice(getCompiled(), plan, Math.max(current.singleThreadedUpTo(), limit)));
            if (!isCurrent) {
                current.compiled().close();
            }
        }

        @Override
        public void discard() {
            if (compiled != null && !isCurrent) {
                compiled.close();
            }
        }

        private Compiled getCompiled() {
            if (compiled == null) {
                compiled = isCurrent ? current.compiled() : compile(pipeline);
            }
            return compiled;
        }
    }

    private Compiled compile(TorchPipeline pipeline) {
        Graph graph = plain.copy();
        try {
            return new Compiled(
                    program,
                    pipeline,
                    pipeline.run(List.of(TorchModel.describeGraph(program, graph)))
                            .getFirst());
        } catch (Throwable e) {
            graph.close();
            throw e;
        }
    }
}
