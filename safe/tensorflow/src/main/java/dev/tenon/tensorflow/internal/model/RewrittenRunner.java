package dev.tenon.tensorflow.internal.model;

import static dev.tenon.raw.tensorflow.CoreApi.TF_TensorElementCount;

import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Host;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.rewrite.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/**
 * Runs a flat graph: on the caller's thread alone if its ops are small or the cores are busy, and with a pool behind
 * each op otherwise. Waking a pool's threads takes tens of microseconds, longer than most small models do.
 */
final class RewrittenRunner implements Runner, AutoCloseable {
    /** With two cores an op must have half of this, and so on down to {@link #MIN_POOL_FLOPS}, to be worth sharing. */
    private static final double POOL_FLOPS = Host.hasAvx512() ? 100e6 : 35e6;

    private static final double MIN_POOL_FLOPS = 12e6;

    /** What measuring chose for inputs of exactly the sample's shapes. */
    record Choice(Variant variant, List<long[]> shapes) {}

    private final List<Variant> owned = new ArrayList<>();
    private final Variant alone;
    private final @Nullable Variant pooled;

    private final boolean convolves;
    /** For each input, the number of elements from which a call is heavy. */
    private final double[] heavyFrom;

    private volatile @Nullable Choice tuned;
    private volatile @Nullable Runner replacement;
    private volatile Plan plan;

    RewrittenRunner(Compilation compilation, List<Shape> inputs, int maxThreads) {
        Workload workload = Workload.of(compilation.graph());
        double heavyScale = Math.max(POOL_FLOPS / maxThreads, MIN_POOL_FLOPS) / workload.flops();
        heavyFrom = inputs.stream()
                .mapToDouble(shape -> heavyScale * (double) shape.knownSize())
                .toArray();
        convolves = workload.convolves();
        plan = new Plan(
                "frozen",
                "the default: one thread for light calls and under load, all threads for the rest",
                compilation.rewrites(),
                List.of());
        try {
            Variant unfused = compilation.createUnfusedVariant(maxThreads);
            Variant fallback = unfused == null ? null : own(unfused);
            alone = own(compilation.createVariant(1, fallback));
            pooled = maxThreads == 1 ? null : own(compilation.createVariant(maxThreads, fallback));
        } catch (RuntimeException e) {
            owned.forEach(Variant::close);
            throw e;
        }
    }

    private Variant own(Variant variant) {
        owned.add(variant);
        return variant;
    }

    @Override
    public Tensor[] run(Tensor[] inputs, int threads) {
        Runner other = replacement;
        if (other != null) {
            return other.run(inputs, threads);
        }
        Choice choice = tuned;
        if (choice != null && (threads >= choice.variant().threads() || convolves) && fits(choice, inputs)) {
            return choice.variant().run(inputs, threads);
        }
        return byDefault(inputs, threads).run(inputs, threads);
    }

    /**
     * oneDNN keeps a convolution's partition count from its first run with those shapes on that thread, so convolutions
     * go by their size alone. With fewer {@code threads}, the partitions run one after another.
     */
    Variant byDefault(Tensor[] inputs, int threads) {
        return byDefault(index -> inputs[index].size(), threads);
    }

    @Override
    public List<TF_Tensor> runNative(List<@Nullable TF_Tensor> inputs, int threads) {
        Runner other = replacement;
        return other != null
                ? other.runNative(inputs, threads)
                : byDefault(index -> TF_TensorElementCount(Objects.requireNonNull(inputs.get(index))), threads)
                        .runNative(inputs, threads);
    }

    private Variant byDefault(IntToLongFunction inputSize, int threads) {
        if (pooled != null && (threads > 1 || convolves)) {
            for (int i = 0; i < heavyFrom.length; i++) {
                if (inputSize.applyAsLong(i) >= heavyFrom[i]) {
                    return pooled;
                }
            }
        }
        return alone;
    }

    boolean convolves() {
        return convolves;
    }

    private static boolean fits(Choice choice, Tensor[] inputs) {
        for (int i = 0; i < inputs.length; i++) {
            if (!Arrays.equals(choice.shapes().get(i), Tensors.shape(inputs[i]))) {
                return false;
            }
        }
        return true;
    }

    void adopt(Choice choice, Plan newPlan) {
        tuned = choice;
        plan = newPlan;
    }

    void giveWayTo(Runner other, Plan newPlan) {
        replacement = other;
        plan = newPlan;
    }

    /** The variants that a call on ordinary inputs may get by default. */
    List<Variant> usualVariants() {
        return pooled == null ? List.of(alone) : List.of(alone, pooled);
    }

    Stream<Variant> variants() {
        return owned.stream();
    }

    @Override
    public Plan plan() {
        return plan;
    }

    @Override
    public void close() {
        variants().forEach(Variant::close);
    }
}
