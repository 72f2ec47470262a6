package dev.tenon.tensorflow.internal.model;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.tensorflow.internal.Marshalling;
import dev.tenon.tensorflow.internal.NativeGraph;
import dev.tenon.tensorflow.internal.NativeSession;
import dev.tenon.tensorflow.internal.NativeTensors;
import dev.tenon.tensorflow.internal.SessionCall;
import dev.tenon.tensorflow.internal.flat.GraphWriter;
import dev.tenon.tensorflow.internal.rewrite.ActivationFusion;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.GraphDef;

/**
 * One way to run a flat graph: its kernels, in a session with its own threads. TensorFlow checks the graph at once, but
 * the session is made by the first call, since most are never needed. Thread-safe, apart from closing.
 */
final class Variant implements AutoCloseable {
    private final NativeGraph graph;
    private final ConfigProto config;
    private final @Nullable Variant unfused;
    private final Feeds feeds;
    private final List<String> feedNames;
    private final List<String> fetches;
    private final List<String> setUp;
    private final Map<String, TF_Tensor> weights;
    private final Map<String, TF_Tensor> setUpWeights;
    private @Nullable NativeSession session;
    private volatile @Nullable SessionCall call;

    /** If there is an {@code unfused} variant, which stays the caller's, the graph is one of {@link ActivationFusion}. */
    Variant(
            GraphDef definition,
            GraphWriter written,
            ConfigProto config,
            List<String> inputNames,
            @Nullable Variant unfused) {
        this.unfused = unfused;
        this.config = config;
        this.feeds = new Feeds(written.inputs().values(), inputNames);
        this.feedNames = List.copyOf(written.inputs().keySet());
        this.fetches = written.fetches();
        this.setUp = written.setUp();
        this.weights = written.weights();
        this.setUpWeights = written.setUpWeights();
        this.graph = NativeGraph.of(definition);
    }

    Tensor[] run(Tensor[] inputs, int threads) {
        if (unfused == null) {
            return runSession(inputs, threads);
        }
        Tensor[] outputs;
        try {
            outputs = runSession(inputs, threads);
        } catch (TenonException _) {
            // The failure may come from a NaN that a fused activation replaced.
            return unfused.run(inputs, threads);
        }
        int count = outputs.length - 1;
        return ActivationFusion.isInRange(outputs[count])
                ? Arrays.copyOf(outputs, count)
                : unfused.run(inputs, threads);
    }

    private Tensor[] runSession(Tensor[] inputs, int threads) {
        SessionCall ready = call;
        return (ready != null ? ready : open()).run(feeds.of(inputs), threads);
    }

    /** See {@link Runner#runNative}. */
    List<TF_Tensor> runNative(List<@Nullable TF_Tensor> inputs, int threads) {
        try (NativeTensors temporary = new NativeTensors()) {
            SessionCall ready = call;
            List<TF_Tensor> outputs =
                    (ready != null ? ready : open()).runNative(feeds.ofNative(inputs, temporary), threads);
            if (unfused == null) {
                return outputs;
            }
            if (ActivationFusion.isInRange(
                    Marshalling.fromNative(temporary.adopt(outputs).getLast()))) {
                return outputs.stream()
                        .limit(outputs.size() - 1)
                        .map(temporary::release)
                        .toList();
            }
        } catch (TenonException e) {
            if (unfused == null) {
                throw e;
            }
        }
        return Objects.requireNonNull(unfused).runNative(inputs, threads);
    }

    /** The threads of its session. */
    int threads() {
        return config.getIntraOpParallelismThreads();
    }

    Stream<TF_Tensor> weights() {
        return Stream.concat(weights.values().stream(), setUpWeights.values().stream());
    }

    private synchronized SessionCall open() {
        SessionCall ready = call;
        if (ready == null) {
            if (session == null) {
                session = new NativeSession(graph, config);
            }
            if (!setUp.isEmpty()) {
                session.call(List.of(), setUpWeights, List.of(), setUp).run(new Tensor[0], 1);
            }
            ready = session.call(feedNames, weights, fetches, List.of());
            call = ready;
        }
        return ready;
    }

    @Override
    public synchronized void close() {
        try (graph) {
            if (session != null) {
                session.close();
            }
        }
    }
}
