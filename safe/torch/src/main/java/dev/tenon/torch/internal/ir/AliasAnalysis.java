package dev.tenon.torch.internal.ir;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which values of a graph may be written, through any alias, and when: a flow-insensitive points-to analysis over {@link
 * Effects}. It describes the graph as it was when it was made, so ask before editing.
 *
 * <p>A location stands for all tensors or containers that one node allocates.
 */
public final class AliasAnalysis {
    /** The location of the graph's inputs and of everything that they hold. Any two of those may be aliases. */
    private static final int EXTERNAL = 0;

    private record Write(int nodeIndex, BitSet locations) {}

    private final Map<Node, Integer> nodeIndices = new HashMap<>();
    private final Map<Value, BitSet> pointsTo = new HashMap<>();
    /** By location: the locations that it holds references to. */
    private final List<BitSet> contents = new ArrayList<>(List.of(new BitSet()));

    private final BitSet tensorLocations = new BitSet();
    private final BitSet containerLocations = new BitSet();
    /** For each value that has a location of its own: that, and the location of the items that it comes with. */
    private final Map<Value, BitSet> ownLocations = new HashMap<>();

    private final List<Value> constants = new ArrayList<>();
    private final List<Write> writes = new ArrayList<>();
    /** The locations that outlive a call and are written, so that they may change at any time. */
    private final BitSet volatileLocations = new BitSet();

    /** Filled on first use. */
    private final Map<Value, BitSet> reachableFromContainers = new HashMap<>();

    private boolean changed;

    public AliasAnalysis(Graph graph) {
        List<Node> nodes = graph.nodes();
        List<Node> writers = nodes.stream().filter(AliasAnalysis::mayWrite).toList();
        if (writers.isEmpty()) {
            return;
        }
        nodes.forEach(node -> nodeIndices.put(node, nodeIndices.size()));
        for (Value input : graph.block().inputs()) {
            allocate(input);
            getLocations(input).set(EXTERNAL);
        }
        List<Runnable> constraints = new ArrayList<>();
        nodes.forEach(node -> addConstraints(node, constraints));
        do {
            changed = false;
            constraints.forEach(Runnable::run);
        } while (changed);
        writers.forEach(node -> writes.add(new Write(nodeIndices.getOrDefault(node, 0), findWrittenLocations(node))));
        // Another method, or a later call, may write to whatever is stored in the model's state.
        volatileLocations.or(findReachable(contents.get(EXTERNAL)));
        volatileLocations.clear(EXTERNAL);
        markWrittenConstants();
    }

    /** Whether a value, or anything in it, may be written. */
    public boolean isWritten(Value value) {
        return isWritten(value, -1, Integer.MAX_VALUE);
    }

    /**
     * Whether a constant, an input of the graph or the result of a {@code prim::GetAttr} may be written through values that
     * derive from it, or stored where a later call may write to it. Unlike {@link #isWritten}, this doesn't suppose that
     * inputs and attributes alias each other, which the caller can see from their storages.
     */
    public boolean isWrittenThrough(Value origin) {
        return isWritten(ownLocations.getOrDefault(origin, new BitSet()), -1, Integer.MAX_VALUE);
    }

    /** Whether it may be written once {@code node} has run, be it in a later iteration of a loop. */
    public boolean isWrittenAfter(Value value, Node node) {
        Node start = node;
        for (Node outer = node.owner().owner();
                outer != null;
                outer = outer.owner().owner()) {
            start = outer.is("prim::Loop") ? outer : start;
        }
        return isWritten(value, nodeIndices.getOrDefault(start, -1), Integer.MAX_VALUE);
    }

    /** Whether it may be written after {@code first} and before {@code last}, which are in one block. */
    public boolean isWrittenBetween(Value value, Node first, Node last) {
        return isWritten(value, nodeIndices.getOrDefault(first, -1), nodeIndices.getOrDefault(last, Integer.MAX_VALUE));
    }

    /** The containers that may be, or hold, one that a node stores into. */
    public List<Value> findHolders(Value container) {
        if (reachableFromContainers.isEmpty()) {
            pointsTo.forEach((value, locations) -> {
                if (value.kind() != TorchType.Kind.TENSOR && !locations.isEmpty()) {
                    reachableFromContainers.put(value, findReachable(locations));
                }
            });
        }
        BitSet locations = (BitSet) getLocations(container).clone();
        locations.andNot(tensorLocations);
        return reachableFromContainers.entrySet().stream()
                .filter(entry -> entry.getValue().intersects(locations))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Whether a container that a node stores into may be part of the graph's inputs, and so outlive the call. */
    public boolean mayBeExternal(Value container) {
        return getLocations(container).get(EXTERNAL) || getLocations(container).intersects(volatileLocations);
    }

    private boolean isWritten(Value value, int afterIndex, int beforeIndex) {
        return isWritten(findReachable(getLocations(value)), afterIndex, beforeIndex);
    }

    private boolean isWritten(BitSet locations, int afterIndex, int beforeIndex) {
        return locations.intersects(volatileLocations)
                || writes.stream()
                        .anyMatch(write -> write.nodeIndex() > afterIndex
                                && write.nodeIndex() < beforeIndex
                                && write.locations().intersects(locations));
    }

    private static boolean mayWrite(Node node) {
        return node.is("prim::SetAttr")
                || Effects.isOpaque(node)
                || !Effects.writes(node).isEmpty();
    }

    private void addConstraints(Node node, List<Runnable> constraints) {
        switch (node.kind()) {
            case "prim::Constant" -> {
                if (Effects.isMutable(node.output().type())) {
                    allocate(node.output());
                    constants.add(node.output());
                }
            }
            case "prim::If" -> node.blocks().forEach(block -> addCopies(block.outputs(), node.outputs(), constraints));
            case "prim::Loop" -> {
                Block body = node.blocks().getFirst();
                addCopies(node.inputs(), node.outputs(), constraints);
                addCopies(body.outputs(), node.outputs(), constraints);
                List<Value> carried = body.inputs();
                addCopies(node.outputs(), carried.subList(1, carried.size()), constraints);
            }
            default -> addOperatorConstraints(node, constraints);
        }
    }

    /** Pairs {@code targets} with the last of {@code sources}. */
    private void addCopies(List<Value> sources, List<Value> targets, List<Runnable> constraints) {
        for (int i = 0; i < targets.size(); i++) {
            BitSet source = getLocations(sources.get(sources.size() - targets.size() + i));
            BitSet target = getLocations(targets.get(i));
            constraints.add(() -> include(target, source));
        }
    }

    private void addOperatorConstraints(Node node, List<Runnable> constraints) {
        List<Value> inputs = node.inputs();
        if (Effects.isOpaque(node)) {
            // It may keep its arguments, and return what an earlier call kept.
            constraints.add(() -> include(contents.get(EXTERNAL), findReachable(inputs)));
            node.outputs().forEach(output -> getLocations(output).set(EXTERNAL));
        } else if (Effects.storesInFirstInput(node)) {
            BitSet containers = getLocations(inputs.getFirst());
            List<Value> items = inputs.subList(1, inputs.size());
            constraints.add(() -> {
                BitSet stored = findReachable(items);
                containers.stream().forEach(location -> include(contents.get(location), stored));
            });
        }
        List<Value> outputs = node.outputs().stream()
                .filter(output -> Effects.isMutable(output.type()))
                .toList();
        List<Value> shared = outputs.isEmpty() ? List.of() : Effects.sharedWithOutputs(node);
        for (Value output : outputs) {
            addResultConstraint(output, shared, constraints);
        }
    }

    private void addResultConstraint(Value output, List<Value> shared, List<Runnable> constraints) {
        BitSet locations = getLocations(output);
        boolean isTensor = output.kind() == TorchType.Kind.TENSOR;
        // A result that may be a view counts as its base even when it is a copy, which keeps the sets small.
        boolean isView = isTensor && shared.stream().anyMatch(input -> input.kind() == TorchType.Kind.TENSOR);
        BitSet items = isView ? new BitSet() : contents.get(allocate(output));
        if (shared.isEmpty()) {
            return;
        }
        boolean isNewContainer = isNewContainer(output);
        BitSet excluded = isTensor ? containerLocations : isContainer(output) ? tensorLocations : new BitSet();
        constraints.add(() -> {
            BitSet reachable = findReachable(shared);
            if (!isTensor) {
                include(items, reachable);
            }
            if (!isNewContainer) {
                reachable.andNot(excluded);
                include(locations, reachable);
            }
        });
    }

    private static boolean isNewContainer(Value output) {
        if (!isContainer(output)) {
            return false;
        }
        return Effects.findSchema(output.node()) instanceof Schema schema
                ? Effects.isKnown(schema)
                        && schema.returns().stream()
                                .allMatch(result ->
                                        !result.aliased() && result.type().kind() == output.kind())
                : output.node().kind().endsWith("Construct");
    }

    private int allocate(Value value) {
        int location = contents.size();
        contents.add(new BitSet());
        getLocations(value).set(location);
        containerLocations.set(location, isContainer(value));
        tensorLocations.set(location, value.kind() == TorchType.Kind.TENSOR);
        if (value.kind() != TorchType.Kind.TENSOR) {
            // A container may come with items, as a constant list and the result of unbind do.
            contents.get(location).set(contents.size());
            contents.add(new BitSet());
        }
        ownLocations.computeIfAbsent(value, _ -> new BitSet()).set(location, contents.size());
        return location;
    }

    private static boolean isContainer(Value value) {
        return switch (value.kind()) {
            case LIST, DICT, TUPLE, OBJECT -> true;
            default -> false;
        };
    }

    private BitSet findWrittenLocations(Node node) {
        if (Effects.isOpaque(node)) {
            BitSet locations = findReachable(node.inputs());
            locations.set(EXTERNAL);
            return locations;
        }
        BitSet locations = new BitSet();
        for (Value target : node.is("prim::SetAttr") ? List.of(node.input(0)) : Effects.writes(node)) {
            locations.or(Effects.writesTensors(node, target) ? findReachable(List.of(target)) : getLocations(target));
        }
        return locations;
    }

    /** Constants outlive a call, and several may be views of one storage. */
    private void markWrittenConstants() {
        List<Value> written = constants.stream().filter(this::isWritten).toList();
        Set<Long> storages = new HashSet<>();
        written.forEach(constant -> storages.addAll(findStorageAddresses(constant)));
        constants.forEach(constant -> {
            if (written.contains(constant)
                    || (!storages.isEmpty() && !Collections.disjoint(storages, findStorageAddresses(constant)))) {
                volatileLocations.or(findReachable(List.of(constant)));
            }
        });
    }

    private static List<Long> findStorageAddresses(Value constant) {
        try (Handles scratch = new Handles()) {
            Handle value = constant.constant();
            return value == null
                    ? List.of()
                    : scratch.tensorsIn(scratch.add(value)).stream()
                            .map(tensor -> tensor.isStrided() ? tensor.storageAddress() : tensor.identity())
                            .toList();
        }
    }

    private BitSet getLocations(Value value) {
        return pointsTo.computeIfAbsent(value, _ -> new BitSet());
    }

    private BitSet findReachable(List<Value> values) {
        BitSet locations = new BitSet();
        values.forEach(value -> locations.or(getLocations(value)));
        return findReachable(locations);
    }

    private BitSet findReachable(BitSet locations) {
        BitSet reachable = new BitSet();
        BitSet pending = (BitSet) locations.clone();
        for (int location = pending.nextSetBit(0); location >= 0; location = pending.nextSetBit(0)) {
            reachable.set(location);
            pending.or(contents.get(location));
            pending.andNot(reachable);
        }
        return reachable;
    }

    private void include(BitSet target, BitSet source) {
        int count = target.cardinality();
        target.or(source);
        changed |= target.cardinality() != count;
    }
}
