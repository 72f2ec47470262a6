package dev.tenon.tensorflow.internal;

import static dev.tenon.raw.tensorflow.SessionApi.TF_DeleteSession;
import static dev.tenon.raw.tensorflow.SessionApi.TF_DeleteSessionOptions;
import static dev.tenon.raw.tensorflow.SessionApi.TF_ExtendSession;
import static dev.tenon.raw.tensorflow.SessionApi.TF_NewSession;
import static dev.tenon.raw.tensorflow.SessionApi.TF_NewSessionOptions;
import static dev.tenon.raw.tensorflow.SessionApi.TF_SetConfig;

import dev.tenon.raw.tensorflow.TF_Session;
import dev.tenon.raw.tensorflow.TF_SessionOptions;
import dev.tenon.raw.tensorflow.TF_Tensor;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.tensorflow.proto.ConfigProto;

/** A session on a graph that no longer changes. Thread-safe; close it once, when no call is running. */
public final class NativeSession implements AutoCloseable {
    private final NativeGraph graph;
    private final TF_Session session;
    private final int maxThreads;

    public NativeSession(NativeGraph graph, ConfigProto config) {
        ProcessSetup.ensureDone();
        this.graph = graph;
        this.maxThreads = config.getIntraOpParallelismThreads();
        byte[] serialized = config.toByteArray();
        TF_SessionOptions options = TF_NewSessionOptions();
        try {
            Statuses.run(status -> TF_SetConfig(options, serialized, serialized.length, status));
            session = Statuses.call(status -> TF_NewSession(graph.handle(), options, status));
        } finally {
            TF_DeleteSessionOptions(options);
        }
        try {
            // Done once by hand, this is not tried again, under the graph's lock, by every run.
            Statuses.run(status -> TF_ExtendSession(session, status));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /**
     * Resolves a call. Tensors are named {@code node} or {@code node:index}; targets are nodes.
     *
     * @param held feeds whose values are the same native tensors in every run
     */
    public SessionCall call(
            List<String> feeds, Map<String, TF_Tensor> held, List<String> fetches, List<String> targets) {
        LongStream.Builder plan = LongStream.builder();
        Stream.of(feeds, held.keySet(), fetches)
                .flatMap(names -> names.stream().map(Endpoint::parse))
                .forEachOrdered(end -> plan.add(graph.producer(end).address()).add(end.index()));
        held.values().forEach(tensor -> plan.add(tensor.address()));
        targets.forEach(name -> plan.add(graph.operation(name).address()));
        return new SessionCall(
                session.address(), plan.build().toArray(), feeds.size(), held.size(), fetches.size(), maxThreads);
    }

    @Override
    public void close() {
        Statuses.run(status -> TF_DeleteSession(session, status));
    }
}
