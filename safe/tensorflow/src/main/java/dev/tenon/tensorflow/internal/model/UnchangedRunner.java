package dev.tenon.tensorflow.internal.model;

import dev.tenon.Plan;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.NativeSession;
import dev.tenon.tensorflow.internal.SessionCall;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jetbrains.annotations.Nullable;

/** Runs an entry as it was saved, in a session with the model's variables and tables. */
final class UnchangedRunner implements Runner {
    private final NativeSession session;
    private final Map<String, TF_Tensor> held;
    private final Entry entry;
    private final Plan plan;
    private final List<Endpoint> endpoints;

    /** By which inputs are given. */
    private final Map<BitSet, Resolved> calls = new ConcurrentHashMap<>();

    /**
     * A call that feeds each tensor once, and leaves out the outputs that are also inputs. A session refuses both.
     *
     * @param fed the index of the input for each feed
     * @param echoes for each output, the index of the input that it is, or -1
     */
    private record Resolved(SessionCall call, List<Integer> fed, List<Integer> echoes) {}

    /** {@code held} is fed in every call, and stays the caller's. */
    UnchangedRunner(NativeSession session, Map<String, TF_Tensor> held, Entry entry, String reason) {
        this.session = session;
        this.held = new LinkedHashMap<>(held);
        this.entry = entry;
        this.plan = new Plan("as saved", reason, List.of(), List.of());
        this.endpoints = entry.feeds().stream().map(Endpoint::parse).toList();
        this.held.keySet().removeIf(name -> endpoints.contains(Endpoint.parse(name)));
        resolve(Collections.nCopies(endpoints.size(), true));
    }

    @Override
    public Tensor[] run(Tensor[] inputs, int threads) {
        Resolved resolved = resolve(Arrays.asList(inputs));
        Tensor[] fed = new Tensor[resolved.fed().size()];
        Arrays.setAll(fed, i -> inputs[resolved.fed().get(i)]);
        boolean idle = entry.targets().isEmpty() && !resolved.echoes().contains(-1);
        Tensor[] fetched =
                idle ? new Tensor[0] : explainFailure(() -> resolved.call().run(fed, threads));
        Tensor[] outputs = new Tensor[resolved.echoes().size()];
        int next = 0;
        for (int i = 0; i < outputs.length; i++) {
            int echo = resolved.echoes().get(i);
            outputs[i] = echo < 0 ? fetched[next++] : inputs[echo];
        }
        return outputs;
    }

    @Override
    public List<TF_Tensor> runNative(List<@Nullable TF_Tensor> inputs, int threads) {
        Resolved resolved = resolve(inputs);
        if (resolved.echoes().isEmpty() || resolved.echoes().stream().anyMatch(echo -> echo >= 0)) {
            return Runner.super.runNative(inputs, threads);
        }
        List<TF_Tensor> fed = resolved.fed().stream()
                .map(index -> Objects.requireNonNull(inputs.get(index)))
                .toList();
        return explainFailure(() -> resolved.call().runNative(fed, threads));
    }

    private static <T> T explainFailure(Supplier<T> call) {
        try {
            return call.get();
        } catch (TenonException e) {
            String message = String.valueOf(e.getMessage());
            if (message.contains("Could not find variable")
                    || message.contains("Attempting to use uninitialized value")) {
                throw new TenonException(
                        e.code(),
                        "a variable was not saved with the model. A Keras 3 model must be written with model.export(path),"
                                + " not tf.saved_model.save; a GraphDef must be frozen.\n" + message);
            }
            throw e;
        }
    }

    private Resolved resolve(List<? extends @Nullable Object> inputs) {
        BitSet given = new BitSet(inputs.size());
        for (int i = 0; i < inputs.size(); i++) {
            given.set(i, inputs.get(i) != null);
        }
        return calls.computeIfAbsent(given, this::createCall);
    }

    private Resolved createCall(BitSet given) {
        Map<Endpoint, Integer> fed = new LinkedHashMap<>();
        given.stream().forEach(index -> fed.putIfAbsent(endpoints.get(index), index));
        List<String> feeds = fed.values().stream()
                .map(index -> entry.inputs().get(index).tensor())
                .toList();
        List<String> fetches = entry.fetches().stream()
                .filter(name -> !fed.containsKey(Endpoint.parse(name)))
                .toList();
        return new Resolved(
                session.call(feeds, held, fetches, entry.targets()),
                List.copyOf(fed.values()),
                entry.fetches().stream()
                        .map(name -> fed.getOrDefault(Endpoint.parse(name), -1))
                        .toList());
    }

    @Override
    public Plan plan() {
        return plan;
    }
}
