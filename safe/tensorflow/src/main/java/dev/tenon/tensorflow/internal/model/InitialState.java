package dev.tenon.tensorflow.internal.model;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteTensor;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.raw.tensorflow.CoreApi;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.tensorflow.internal.NativeSession;
import dev.tenon.tensorflow.internal.NativeTensors;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/**
 * What a model's functions change, as it was when the load ended, and how a session gets its own copy. Thread-safe
 * once {@link #capture} has returned.
 *
 * <p>TF2 variables and tables are created anew inside the model's TensorFlow session. Any other state, such as TF1
 * variables, queues and seeded generators, belongs to a TensorFlow session, so each copy needs one of those.
 */
final class InitialState implements AutoCloseable {
    /**
     * One copy of the state.
     *
     * @param feeds what each call must feed to use it
     * @param release frees it, when no call is running
     */
    record Copy(NativeSession session, Map<String, TF_Tensor> feeds, Runnable release) {}

    private final SavedGraph saved;
    private final ConfigProto config;
    private final Set<String> writtenKeys;
    private final List<NodeDef> written;
    private final List<NodeDef> readOnly;
    private final boolean sharesSession;
    private final NativeTensors owned = new NativeTensors();
    private List<TF_Tensor> writtenValues = List.of();
    private @Nullable SavedSession restored;
    private @Nullable String failure;

    InitialState(SavedGraph saved, Collection<StateUse> uses, ConfigProto config) {
        this.saved = saved;
        this.config = config;
        this.writtenKeys = uses.stream().flatMap(use -> use.written().stream()).collect(Collectors.toSet());
        Set<String> touchedKeys =
                uses.stream().flatMap(use -> use.touched().stream()).collect(Collectors.toSet());
        List<NodeDef> owners = saved.graph().definition().getNodeList().stream()
                .filter(StateUse::ownsResource)
                .toList();
        List<NodeDef> changeable = owners.stream()
                .filter(node -> writtenKeys.contains(StateUse.key(node)))
                .toList();
        this.sharesSession = uses.stream().noneMatch(StateUse::hasOtherState)
                && changeable.stream().allMatch(SessionGraph::canRedirect);
        this.written = changeable.stream().filter(InitialState::isReadable).toList();
        // The init op may read a variable that no function does, such as the path of an asset.
        this.readOnly = sharesSession
                ? List.of()
                : owners.stream()
                        .filter(node -> isReadable(node) && !writtenKeys.contains(StateUse.key(node)))
                        .filter(node -> touchedKeys.contains(StateUse.key(node)) || isAssetPath(node))
                        .toList();
    }

    private static boolean isReadable(NodeDef resource) {
        return StateUse.isResource(resource) || resource.getOp().equals("MutableDenseHashTableV2");
    }

    private static boolean isAssetPath(NodeDef resource) {
        return StateUse.isVariable(resource) && Snapshot.attr(resource, "dtype").getType() == DataType.DT_STRING;
    }

    Set<String> writtenKeys() {
        return writtenKeys;
    }

    /** The graph for the model's own session, with a reader for each of {@code frozen} too. */
    GraphDef extendGraph(Collection<NodeDef> frozen) {
        List<NodeDef> copied =
                Stream.concat(written.stream(), readOnly.stream()).toList();
        GraphDef graph = new Snapshot(
                        Stream.concat(frozen.stream(), copied.stream()).toList(), writtenKeys)
                .withReaders(saved.graph().definition());
        graph = SessionGraph.addAssignments(graph, copied);
        return sharesSession && !written.isEmpty() ? SessionGraph.redirect(graph, written) : graph;
    }

    /** Reads the state, before any call. {@code session} must outlive this. */
    void capture(SavedSession session) {
        restored = session;
        try {
            writtenValues = owned.adopt(Snapshot.read(session.session, written));
        } catch (TenonException e) {
            // A function may be what first assigns the variable, so the model itself can still work.
            failure = e.getMessage();
        }
    }

    long getByteCount() {
        return writtenValues.stream().mapToLong(CoreApi::TF_TensorByteSize).sum();
    }

    Copy createCopy() {
        if (failure != null) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_OPERATION, "the model's initial state can't be read: " + failure);
        }
        SavedSession model = Objects.requireNonNull(restored);
        return sharesSession ? createInSession(model.session) : createSession(model);
    }

    private Copy createInSession(NativeSession session) {
        if (written.isEmpty()) {
            return new Copy(session, Map.of(), () -> {});
        }
        TF_Tensor state = session.call(List.of(), Map.of(), List.of(SessionGraph.NEW_STATE), List.of())
                .runNative()
                .getFirst();
        Copy copy = new Copy(session, Map.of(SessionGraph.STATE, state), () -> TF_DeleteTensor(state));
        try {
            assign(session, copy.feeds(), written, writtenValues);
            return copy;
        } catch (RuntimeException | Error e) {
            copy.release().run();
            throw e;
        }
    }

    private Copy createSession(SavedSession model) {
        NativeSession session = new NativeSession(model.graph, config);
        NativeTensors values = new NativeTensors();
        Runnable release = () -> {
            try (values) {
                session.close();
            }
        };
        try {
            Map<Boolean, List<NodeDef>> groups =
                    readOnly.stream().collect(Collectors.partitioningBy(StateUse::isReferenceVariable));
            // Assigning to a TF1 variable copies the value, so those that nothing writes are fed instead.
            List<NodeDef> fed = Objects.requireNonNull(groups.get(true));
            List<TF_Tensor> fedValues = values.adopt(Snapshot.read(model.session, fed));
            Map<String, TF_Tensor> feeds = new HashMap<>();
            IntStream.range(0, fed.size()).forEach(i -> feeds.put(fed.get(i).getName(), fedValues.get(i)));
            List<NodeDef> assigned = Objects.requireNonNull(groups.get(false));
            try (NativeTensors temporary = new NativeTensors()) {
                assign(session, Map.of(), assigned, temporary.adopt(Snapshot.read(model.session, assigned)));
            }
            saved.setUp().stream()
                    .filter(this::fillsUnreadableResource)
                    .forEach(step -> SavedSession.run(session, step));
            assign(session, Map.of(), written, writtenValues);
            return new Copy(session, feeds, release);
        } catch (RuntimeException | Error e) {
            release.run();
            throw e;
        }
    }

    /** Such a step must run again, from the model's files. */
    private boolean fillsUnreadableResource(SavedGraph.Step step) {
        List<NodeDef> nodes = saved.graph().needed(List.of(step.target()), List.of());
        return Stream.concat(
                        nodes.stream().filter(node -> !isReadable(node)),
                        saved.graph().library().expand(nodes).skip(nodes.size()))
                .anyMatch(StateUse::ownsResource);
    }

    private static void assign(
            NativeSession session, Map<String, TF_Tensor> held, List<NodeDef> resources, List<TF_Tensor> values) {
        if (!resources.isEmpty()) {
            session.call(
                            resources.stream()
                                    .flatMap(resource -> SessionGraph.getValueNames(resource).stream())
                                    .toList(),
                            held,
                            List.of(),
                            resources.stream().map(SessionGraph::getAssignName).toList())
                    .runNative(values, 1);
        }
    }

    @Override
    public void close() {
        owned.close();
    }
}
