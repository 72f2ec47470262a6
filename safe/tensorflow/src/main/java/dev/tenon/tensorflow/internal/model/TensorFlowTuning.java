package dev.tenon.tensorflow.internal.model;

import dev.tenon.Backend.Candidate;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Tuning;
import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Daemons;
import dev.tenon.support.Failures;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The ways to run one flat graph, as plans. */
final class TensorFlowTuning implements Tuning {
    private final RewrittenRunner runner;

    private final Runner saved;
    private final Tensor[] sample;
    private final int threads;
    private final Consumer<Boolean> onClose;

    private boolean usesSavedGraph;

    /** {@code onClose} is told whether {@code saved} serves from then on. */
    TensorFlowTuning(RewrittenRunner runner, Runner saved, Tensor[] sample, int threads, Consumer<Boolean> onClose) {

        this.runner = runner;

        this.saved = saved;
        this.sample = sample;
        this.threads = threads;
        this.onClose = onClose;
    }

    @Override
    public Candidate savedGraph() {
        return new SavedCandidate();
    }

    @Override
    public List<Candidate> candidates() {
        Variant standard = runner.byDefault(sample, threads);
        // oneDNN would run a convolution with the partitions of whichever variant came first.
        Stream<Variant> others = runner.convolves() ? Stream.empty() : runner.usualVariants().stream();
        return Stream.concat(Stream.of(standard), others)
                .distinct()
                .<Candidate>map(VariantCandidate::new)
                .toList();
    }

    @Override
    public void close() {

        onClose.accept(usesSavedGraph);
    }

    private final class VariantCandidate implements Candidate {
        private final Variant variant;

        VariantCandidate(Variant variant) {
            this.variant = variant;
        }

        @Override
        public String name() {
            return variant.threads() == 1
                    ? "frozen, 1 thread"
                    : "frozen with packed weights, " + variant.threads() + " threads";
        }

        @Override
        public List<String> rewrites() {
            return runner.plan().rewrites();
        }

        @Override
        public Results run() {
            return new Results(List.of(), variant.run(sample, variant.threads()));
        }

        @Override
        public void select(Plan plan) {

            List<long[]> shapes = Arrays.stream(sample).map(Tensors::shape).toList();
            runner.adopt(new RewrittenRunner.Choice(variant, shapes), plan);
        }
    }

    private final class SavedCandidate implements Candidate {
        @Override
        public String name() {
            return saved.plan().name();
        }

        @Override
        public List<String> rewrites() {
            return List.of();
        }

        /** On a new thread, since oneDNN keeps the saved graph's settings for as long as a thread lives. */
        @Override
        public Results run() {
            try {
                return CompletableFuture.supplyAsync(
                                () -> new Results(List.of(), saved.run(sample, threads)),
                                task -> Daemons.named("tenon-tuning-")
                                        .newThread(task)
                                        .start())
                        .join();
            } catch (CompletionException e) {
                throw Failures.rethrow(e);
            }
        }

        @Override
        public void select(Plan plan) {
            usesSavedGraph = true;
            runner.giveWayTo(saved, plan);
        }
    }
}
